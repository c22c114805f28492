import pytest
from hypothesis import given
from hypothesis import strategies as st

from accounts.preferences import filters
from core.text.keywords import Matcher
from tests.jobs import drain
from tests.media.calls import upload
from tests.timelines.history import HOME

V2 = "/api/v2/filters"


@pytest.mark.parametrize(
    ("keyword", "text", "as_whole_word", "as_part"),
    [
        ("cat", "The CAT.", True, True),
        ("cat", "#cat", True, True),
        ("cat", "concatenate", False, True),
        ("#cat", "a cat", False, False),
        ("#cat", "#cats", False, True),
        ("cafe", "Café ｃａｆｅ", True, True),
        ("spoiler", "spoi\u200bler", True, True),
        ("ice cream", "ice \n cream", True, True),
        ("ice cream", "nice creams", False, True),
        ("c++", "I write C++17", True, True),
        ("a.*b", "a and b", False, False),
        ("кот", "котлета", False, True),
        ("कम", "कमी", False, True),
        ("猫", "私は猫が好き", True, True),
        ("cat", "私はcatが好き", True, True),
        ("고양이", "고양이가", True, True),
        ("🐈", "my🐈!", True, True),
    ],
)
def test_matching(keyword, text, as_whole_word, as_part):
    found = Matcher([(keyword, True), (keyword, False)]).find([text])
    assert (0 in found, 1 in found) == (as_whole_word, as_part)


@given(st.lists(st.text("ab", min_size=1, max_size=5)), st.lists(st.text("ab", max_size=20)))
def test_the_matcher_finds_what_a_plain_search_does(keywords, texts):
    expected = {i for i, word in enumerate(keywords) if any(word in text for text in texts)}
    assert Matcher((word, False) for word in keywords).find(texts) == expected


def make(owner, keyword="zebra", **fields):
    body = {"title": "Zoo", "keywords": [{"keyword": keyword}], **fields}
    return owner.post("/v1/filters", body, status=201)["id"]


def test_matches_are_marked_for_their_reader_alone_until_the_filter_ends(
    ada, bob, cy, person, wait
):
    ada.follow(bob), cy.follow(bob)
    picture = upload(bob, alt_text="A zebra")["id"]
    bob.tweet("zebras")
    bob.tweet(poll={"options": ["gnu", "zebra"], "expires_in": 300})
    bob.tweet("Zebra!"), bob.tweet(content_warning="zebra")
    bob.tweet(media_ids=[picture]), bob.retweet(person().tweet("zebra"))
    drain()

    def marks(reader):
        v1 = [each["filtered"] for each in reader.all(HOME) if each["author"]["id"] == bob.id]
        statuses = [s for s in reader.app.get("timelines/home") if s["account"]["id"] == bob.id]
        assert v1 == [[match["filter"]["id"] for match in s["filtered"]] for s in statuses]
        return v1

    assert marks(ada) == [[]] * 6
    filter_id = make(ada, expires_in=60)
    assert (marks(ada), marks(cy)) == ([[filter_id]] * 5 + [[]], [[]] * 6)
    (match,) = ada.app.get("timelines/home")[0]["reblog"]["filtered"]
    assert (match["keyword_matches"], match["filter"]["filter_action"]) == (["zebra"], "warn")
    wait(61)
    assert marks(ada) == [[]] * 6
    ada.app.put(f"{V2}/{filter_id}", {"expires_in": None})
    assert marks(ada)[0] == [filter_id]


@pytest.mark.parametrize("context", ["home", "notifications", "public", "thread", "account"])
def test_v1_hides_in_the_filters_context_only(ada, bob, context):
    ada.follow(bob)
    list_id = ada.post("/v1/lists", {"title": "x"})["id"]
    ada.post(f"/v1/lists/{list_id}/members/{bob.id}")
    own = ada.tweet("zebra")
    reply = bob.tweet("zebra #zoo", reply_to=own)
    drain()
    filter_id = make(ada, action="hide", contexts=[context])
    paths = {
        "home": [HOME, f"/v1/timeline/list/{list_id}"],
        "notifications": ["/v1/notifications"],
        "public": ["/v1/timeline/public", "/v1/timeline/tag/zoo", "/v1/search?q=zebra"],
        "thread": [f"/v1/tweets/{own}/thread"],
        "account": [f"/v1/timeline/user/{bob.id}"],
    }
    for name, path in ((key, each) for key in paths for each in paths[key]):
        tweets = [each.get("tweet") or each for each in ada.get(path)["data"]]
        marks = [each["filtered"] for each in tweets if each["id"] == reply and "text" in each]
        assert marks == ([] if name == context else [[]]), path
    assert own in ada.home()
    assert ada.get(f"/v1/tweets/{reply}")["filtered"] == [filter_id]
    assert reply in ada.app.ids("timelines/home")


def test_keywords_and_statuses_through_v2(ada, bob):
    def words(found):
        return [(each["keyword"], each["whole_word"]) for each in found["keywords"]]

    form = {"title": "Zoo", "context[]": ["home"], "filter_action": "blur"}
    form |= {"keywords_attributes[][keyword]": ["a", "b"]}
    form |= {"keywords_attributes[][whole_word]": ["false", "true"]}
    made = ada.app.post(V2, form, encoding="form")
    assert (words(made), made["filter_action"]) == ([("a", False), ("b", True)], "blur")
    path, (first, second) = f"{V2}/{made['id']}", (each["id"] for each in made["keywords"])
    parts = [f"id]={first}", "_destroy]=true", f"id]={second}", "keyword]=c"]
    body = "&".join(f"keywords_attributes[][{part}" for part in parts).encode()
    assert words(ada.app.put(path, body, encoding="form")) == [("c", True)]
    changes = [{"id": second, "whole_word": False}, {"keyword": "d"}]
    assert words(ada.app.put(path, {"keywords_attributes": changes})) == [("c", False), ("d", True)]
    ada.app.put(path, {"keywords_attributes": [{"id": first, "keyword": "x"}]}, status=404)
    added = ada.app.post(f"{path}/keywords", {"keyword": "e"})
    assert ada.app.put(f"{V2}/keywords/{added['id']}", {"keyword": "f"}) == added | {"keyword": "f"}
    ada.app.delete(f"{V2}/keywords/{second}")
    assert words(ada.app.get(path)) == [("d", True), ("f", True)]

    tweet = bob.tweet()
    entry = ada.app.post(f"{path}/statuses", {"status_id": tweet})
    assert ada.app.get(f"statuses/{tweet}")["filtered"][0]["status_matches"] == [tweet]
    ada.app.delete(f"{V2}/statuses/{entry['id']}")
    assert ada.app.get(f"statuses/{tweet}")["filtered"] == []
    bob.edit(protected=True)
    ada.app.post(f"{path}/statuses", {"status_id": tweet}, status=404)


def test_to_mastodons_v1_each_keyword_is_a_filter(ada):
    body = {"phrase": "zebra", "context": ["home"], "irreversible": True}
    made = ada.app.post("filters", body)
    (whole,) = ada.app.get(V2)
    assert (whole["filter_action"], whole["keywords"][0]["id"]) == ("hide", made["id"])
    path = f"filters/{made['id']}"
    assert ada.app.put(path, body | {"phrase": "okapi"}) == made | {"phrase": "okapi"}
    other = ada.app.post(f"{V2}/{whole['id']}/keywords", {"keyword": "gnu"})
    ada.app.put(path, body | {"context": ["public"]}, status=422)
    ada.app.delete(path)
    assert ada.app.ids("filters") == [other["id"]]
    ada.app.delete(f"filters/{other['id']}")
    assert ada.app.get(V2) == []


def test_limits_and_bad_input(ada, monkeypatch):
    monkeypatch.setattr(filters, "MAX_CHARACTERS", 10)
    good = {"title": "Zoo", "context": ["home"]}
    for bad in (
        {"title": " "},
        {"context": []},
        {"context": ["kitchen"]},
        {"filter_action": "burn"},
        {"expires_in": -1},
        {"expires_in": 10**18},
        {"keywords_attributes": [{"keyword": "\u0301"}]},
        {"keywords_attributes": [{"whole_word": True}]},
        {"keywords_attributes": [{"keyword": "\ufdfa"}]},  # Eighteen characters, once folded.
    ):
        ada.app.post(V2, good | bad, status=422)
    refusal = ada.post("/v1/filters", {"title": "x", "keywords": [{"keyword": 1}]}, status=400)
    assert "must be a string" in refusal["detail"]
    assert ada.app.get(V2) == []
