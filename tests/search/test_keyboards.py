"""One word, typed on two keyboards, is the same word wherever words are compared."""

from datetime import timedelta

import pytest
from django.utils import timezone

from blocklist import terms
from core import sql
from core.cache import generation
from core.models import OlderRelease
from core.text import keyboards, words
from search import people, refolding
from search.backends import planner
from tests.jobs import drain, pending
from tests.mastodon.apps import App

PERSIAN, ARABIC = "کیک", "كيك"
SAME = [
    (PERSIAN, ARABIC),
    ("ﮐﯿﮏ", ARABIC),
    ("موسی", "موسى"),
    ("خانۀ", "خانه"),
    ("مدرسة", "مدرسہ"),
    ("ٱسم", "اسم"),
    ("سال۱۴۰۳", "سال١٤٠٣"),
    ("वर्ष२०२४", "वर्ष2024"),
    ("അവൻ", "അവന്\u200d"),
    ("হঠাৎ", "হঠাত্\u200d"),
    ("װאס", "וואס"),
    ("แมว", "เเมว"),
    ("мʼяч", "м’яч"),
    ("oʻzbek", "o'zbek"),
]
BOTH_WAYS = [*SAME, *(pair[::-1] for pair in SAME)]


def test_search_finds_it(engine, find, ada):
    ids = {written: ada.tweet(written) for written in dict(BOTH_WAYS)}
    missed = [pair for pair in BOTH_WAYS if ids[pair[0]] not in find(pair[1])]
    assert missed == []


def test_other_letters_stay_apart():
    assert len({words.fold(word) for word in (ARABIC, "گیگ", "کېک", "کےک")}) == 4


@pytest.mark.parametrize(("written", "sought"), [(PERSIAN, ARABIC), (ARABIC, PERSIAN)])
def test_tags_filters_and_block_lists_find_it(ada, bob, cy, written, sought):
    bob.post(f"/v1/tags/{sought}/follow")
    cy.follow(ada)
    tweet = ada.tweet(f"#{written}")
    drain()
    assert bob.ids(f"/v1/timeline/tag/{sought}") == bob.home() == cy.home() == [tweet]
    completed = App(bob.token).get("/api/v2/search", q=sought[:2], type="hashtags")["hashtags"]
    assert [tag["name"] for tag in completed] == [written]
    hiding = {"title": "t", "contexts": ["home"], "action": "hide"}
    cy.post("/v1/filters", {**hiding, "keywords": [{"keyword": sought}]})
    assert cy.home() == []
    terms.term("word", sought).save()
    ada.post("/v1/tweets", {"text": written}, status=400)


def test_people_search_finds_it(person, stranger):
    ids = {written: person(display_name=written).id for written in dict(BOTH_WAYS)}
    found = {sought: stranger.ids("/v1/search", q=sought, type="people") for sought in ids}
    assert [pair for pair in BOTH_WAYS if ids[pair[0]] not in found[pair[1]]] == []


def test_names_are_respelled_as_tweets_are_and_found_by_an_index(servers):
    respelled = {
        typed: sql.column("SELECT search_name_letters(%(name)s)", name=typed)[0]
        for typed in keyboards.SPELLINGS
    }
    assert respelled == keyboards.SPELLINGS
    plan = planner.rows_by_index(f"EXPLAIN {people._POOL}", 30, words=[ARABIC], pool=1)
    assert "search_respelled_" in str(plan)
    assert "Seq Scan" not in str(plan)


def test_an_upgrade_reindexes_by_itself(engine, find, ada, monkeypatch):
    monkeypatch.setattr(refolding, "BATCH", 2)
    with monkeypatch.context() as release_1:
        release_1.setattr(keyboards, "unify", str)
        tweets = [ada.tweet(text) for text in (f"#{PERSIAN}", "plain", "café", PERSIAN)]
        tweets.append(ada.tweet("warned", content_warning=PERSIAN))
        drain()
    assert find(ARABIC) == []
    older = OlderRelease.objects.create(number=1, seen_at=timezone.now())
    refolding.queue()
    assert pending() == []
    older.seen_at -= timedelta(minutes=1)
    older.save()
    generation.poll()
    refolding.queue()
    assert find(ARABIC) == find(PERSIAN) == [tweets[4], tweets[3], tweets[0]]
    assert find(f"#{ARABIC}") == tweets[:1]
    refolding.queue()
    assert pending() == []
