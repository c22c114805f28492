from datetime import timedelta

import pytest
from django.utils import timezone

from accounts import standing, users
from community.discovery import trends
from core.times import to_unix_ms
from idgen import Snowflake
from moderation.models import AuditEntry
from tweets.models import Tweet


def trending(client):
    trends.ranking.expires = 0
    return [(each["name"], each["account_count"]) for each in client.get("/v1/trends")["data"]]


def posted_earlier(author, tag, **ago):
    when = timezone.now() - timedelta(**ago)
    tweet_id = int(Snowflake(to_unix_ms(when), sequence=Tweet.objects.count()))
    found = {"hashtags": [{"text": tag, "start": 0, "end": 1 + len(tag)}]}
    Tweet.objects.create(
        id=tweet_id,
        conversation_id=tweet_id,
        author_id=author.id,
        created_at=when,
        text=f"#{tag}",
        entities=found | {"mentions": [], "cashtags": [], "urls": []},
    )


def test_one_account_can_neither_start_a_trend_nor_lift_one(ada, bob, cy, stranger):
    for author in (ada, bob, cy):
        author.tweet("#tea")
    bob.tweet("#coffee")
    for number in range(15):
        cy.retweet(ada.tweet(f"#buy #coffee #Coffee {number}"))
    assert trending(stranger) == [("tea", 3), ("coffee", 2)]


def test_spellings_count_as_one_and_most_accounts_choose_which_is_shown(ada, bob, cy, stranger):
    ada.tweet("#Café"), bob.tweet("#Café")
    for _ in range(3):
        cy.tweet("#CAFE")
    assert trending(stranger) == [("Café", 3)]


@pytest.mark.parametrize(
    ("account", "tweet"),
    [
        *(({flag: True}, {}) for flag in ("protected", "limited", "bot")),
        *(({}, {"visibility": each}) for each in ("unlisted", "followers", "mentioned")),
        ({}, {"text": "#tea " + " ".join(f"#t{n}" for n in range(10))}),
    ],
)
def test_only_public_tweets_by_people_in_good_standing_count(
    ada, bob, person, stranger, account, tweet
):
    ada.tweet("#tea"), bob.tweet("#tea")
    person(**account).tweet(**{"text": "#tea", **tweet})
    assert trending(stranger) == [("tea", 2)]


def test_newer_use_outranks_older_and_history_goes_back_a_week(ada, bob, cy, stranger, anyone):
    for author in (ada, bob, cy):
        posted_earlier(author, "yesterday", hours=30)
        posted_earlier(author, "stale", days=3)
        posted_earlier(author, "now", days=4)
        posted_earlier(author, "now", days=8)
    ada.tweet("#now"), ada.tweet("#now again"), bob.tweet("#now")
    assert trending(stranger) == [("now", 2), ("yesterday", 3)]
    (tag,) = anyone.get("trends/tags", limit=1)
    counts = [(day["uses"], day["accounts"]) for day in tag["history"]]
    assert counts == [("3", "2"), *[("0", "0")] * 3, ("3", "3"), *[("0", "0")] * 2]
    assert int(tag["history"][0]["day"]) % 86_400 == 0
    assert [each["name"] for each in anyone.get("trends", offset=1)] == ["yesterday"]


@pytest.mark.parametrize("change", ["delete", "suspend", "protect", "block", "mute", "hide"])
def test_a_change_holds_at_once_while_the_ranking_is_kept(ada, bob, cy, mod, change):
    tweet, _ = ada.tweet("#tea"), bob.tweet("#tea")
    assert trending(cy) == [("tea", 2)]
    trends.ranking.expires = float("inf")
    {
        "delete": lambda: ada.delete(f"/v1/tweets/{tweet}"),
        "suspend": lambda: standing.suspend(int(ada.id)),
        "protect": lambda: users.update(int(ada.id), protected=True),
        "block": lambda: ada.block(cy),
        "mute": lambda: cy.mute(ada),
        "hide": lambda: mod.submit("trends/add/", tag="#TÉA"),
    }[change]()
    assert cy.get("/v1/trends")["data"] == cy.app.get("trends/tags") == []


def test_a_moderator_hides_a_tag_and_allows_it_again(ada, bob, mod, stranger):
    ada.tweet("#tea"), bob.tweet("#tea")
    assert "#tea 2 people" in mod.read("trends/")
    assert "A hashtag is" in mod.submit("trends/add/", tag="two words")
    for _ in range(2):
        assert "2 people" not in mod.submit("trends/add/", tag="tea")
    mod.bulk("trends", "allow", list(trends.HiddenTag.objects.values_list("id", flat=True)))
    assert trending(stranger) == [("tea", 2)]
    logged = AuditEntry.objects.filter(target="#tea").order_by("id")
    assert [each.verb for each in logged] == ["Hide from trends", "Allow in trends"]
