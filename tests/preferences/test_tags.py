from datetime import timedelta

from django.utils import timezone

from accounts.cache import viewer_of
from accounts.models import User
from accounts.preferences import tags
from core.cache import generation
from core.models import OlderRelease
from tests.jobs import drain, pending
from tests.timelines.history import HOME
from tests.timelines.test_warm_reads import warm
from timelines import hashtags, windows
from timelines.home import Home
from tweets.hydration import hydrate
from tweets.models import HashtagUse, Tweet


def home(reader):
    ids, path = reader.home(limit=3), "timelines/home"
    assert ids == reader.app.down(path, limit=3) == reader.app.up(path, limit=3)
    return ids


def test_followed_hashtags_are_merged_into_home_with_no_worker(ada, bob, cy, monkeypatch):
    monkeypatch.setattr(windows, "CAP", 3)
    ada.follow(cy)
    texts = ["#café", "#CAFE #tea #b #c", "#tea"] * 3
    expected = [author.tweet(text) for text in texts for author in (bob, cy)][::-1]
    bob.tweet("#coffee café")
    for name in ("Café", "cafe", "tea", "b", "c"):
        assert ada.app.post(f"tags/{name}/follow")["following"]
    assert home(ada) == expected
    since = ada.get(HOME)["poll_cursor"]
    new = bob.tweet("#tea", reply_to=expected[0])
    assert ada.home(since=since)[0] == new
    assert [each["name"] for each in ada.all("/v1/followed-tags")] == ["c", "b", "tea", "Café"]
    assert [ada.app.get(f"tags/{name}")["following"] for name in ("TEA", "x")] == [True, False]
    for name in ("cafe", "tea", "b", "c"):
        ada.delete(f"/v1/tags/{name}/follow")
    drain()
    assert (home(ada), ada.app.get("followed_tags")) == (expected[::2], [])


def test_only_what_is_listed_publicly_comes_through_a_hashtag(ada, bob, person):
    ada.post("/v1/tags/tea/follow")
    locked, limited, muted, blocking = (person() for _ in range(4))
    User.objects.filter(id=limited.id).update(limited=True)
    shown, deleted = bob.tweet("#tea"), bob.tweet("#tea")
    for author in (locked, limited, muted, blocking):
        author.tweet("#tea")
    ada.follow(locked), locked.edit(protected=True), ada.mute(muted), blocking.block(ada)
    ada.post("/v1/lists", {"title": "x", "exclusive": True})
    ada.post(f"/v1/lists/{ada.ids('/v1/lists')[0]}/members/{locked.id}")
    for audience in ("unlisted", "followers", "mentioned"):
        bob.tweet("@ada #tea", visibility=audience)
    person().retweet(shown), bob.delete(f"/v1/tweets/{deleted}")
    assert home(ada) == [shown]
    feed = Home(viewer_of(int(ada.id)))
    visible = hydrate(feed.viewer, Tweet.objects.values_list("id", flat=True))
    assert [str(each.tweet.id) for each in visible if feed.belongs(each.tweet)] == [shown]
    assert not HashtagUse.objects.filter(tweet_id=deleted)


def test_an_edit_brings_a_tweet_home_or_takes_it_away_and_is_filtered_anew(ada, bob):
    ada.post("/v1/tags/tea/follow")
    ada.post("/v1/filters", {"title": "x", "action": "hide", "keywords": [{"keyword": "cold"}]})
    first, second = bob.tweet("tea"), bob.tweet("#tea")
    assert home(ada) == [second]
    bob.patch(f"/v1/tweets/{first}", {"text": "#tea"})
    bob.patch(f"/v1/tweets/{second}", {"text": "tea"})
    assert home(ada) == [first]
    generation.retire()
    assert home(ada) == [first]
    bob.patch(f"/v1/tweets/{first}", {"text": "cold #tea"})
    assert ada.home() == []


def test_a_warm_home_with_hashtags_and_filters_is_one_round_trip(ada, bob):
    ada.post("/v1/tags/tea/follow")
    ada.post("/v1/filters", {"title": "x", "keywords": [{"keyword": "tea"}]})
    tweet = bob.tweet("#tea")
    ada.home(), ada.home(), ada.home()
    with warm():
        assert ada.home() == [tweet]


def test_what_release_1_posted_is_filled_in_once_it_has_stopped(ada, bob, monkeypatch):
    monkeypatch.setattr(hashtags, "BACKFILL_BATCH", 2)
    tweets = [bob.tweet("#tea") for _ in range(3)][::-1]
    drain()
    HashtagUse.objects.all().delete()
    ada.post("/v1/tags/tea/follow")
    assert ada.home() == []
    OlderRelease.objects.create(number=1, seen_at=timezone.now() - timedelta(minutes=1))
    generation.poll()
    hashtags.queue_backfill(), drain()
    assert ada.home() == tweets
    hashtags.queue_backfill()
    assert pending() == []


def test_limits_and_bad_input(ada, monkeypatch):
    monkeypatch.setattr(tags, "MAX_TAGS", 1)
    ada.post("/v1/tags/123/follow", status=400), ada.app.post("tags/a b/follow", status=422)
    ada.post("/v1/tags/tea/follow"), ada.post("/v1/tags/%23TEA/follow")
    assert "at most 1 " in ada.post("/v1/tags/cake/follow", status=400)["detail"]


def test_a_hashtags_timeline_waits_for_no_worker(ada, bob):
    indexed = [ada.tweet("#Café") for _ in range(3)]
    drain()
    fresh, edited = [ada.tweet("#cafe") for _ in range(2)], ada.tweet("#cafe")
    ada.patch(f"/v1/tweets/{edited}", {"text": "#tea"})
    ada.tweet("#cafe", visibility="unlisted")
    expected = (indexed + fresh)[::-1]
    assert bob.ids("/v1/timeline/tag/CAFE", limit=2) == expected
    assert bob.app.down("timelines/tag/café", limit=2) == expected
    assert bob.app.ids("timelines/tag/cafe", since_id=indexed[-1]) == expected[:2]
    assert bob.app.ids("timelines/tag/cafe", only_media="true") == []
    both = ada.tweet("#cafe #tea")
    assert bob.app.ids("timelines/tag/cafe?all[]=tea") == [both]
    assert bob.app.ids("timelines/tag/cafe?any[]=tea") == [both, edited, *expected]
    assert bob.app.ids("timelines/tag/cafe?none[]=tea") == expected
