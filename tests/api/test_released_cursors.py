"""Cursors as release 5af9c72 issued them. Clients keep them, and both releases serve a restart."""

import re
from datetime import UTC, datetime
from urllib.parse import parse_qsl

import pytest

from accounts.models import Block, Follow, FollowRequest, Mute, Token, User
from accounts.preferences.models import List
from core.paging.cursors import Kind, decode
from idgen import base62
from moderation.models import Action, Case, Notice
from notifications.models import Notification
from search.indexing import index_tweets
from tests import planting
from transfer.models import Export, Import
from tweets.models import Bookmark, Like, ScheduledTweet, Tweet

ME = 1
# For each list: its path, the cursor that the release gave after one item, and the ids after that.
RELEASED = [
    (Kind.HOME, "timeline/home", "AAAAAAAAABcAAAAAAAAAAM6TIlE", [22, 21, 20]),
    (Kind.AUTHOR, "timeline/user/1", "AAAAAAAAABfXgySQ", [22, 21, 20]),
    (Kind.PUBLIC, "timeline/public", "AAAAAAAAABdxzF0P", [22, 21, 20]),
    (Kind.TAG, "timeline/tag/tea", "AAABHo99TAAAAAAAAAAAF1xXqNI", [22, 21, 20]),
    (Kind.LATEST, "search?q=tea", "AAABHo99TAAAAAAAAAAAF8MshbA", [22, 21, 20]),
    (
        Kind.TOP,
        "search?q=tea&type=top",
        "AAABHo99TAAAAAAAAAAAGAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAAXoKvP6Q",
        [22, 21, 20],
    ),
    (Kind.PEOPLE, "search?q=friend&type=people", "AAAAAAAAAAEAAAAAAAAAAAAAAAAAAAAE_3Na8w", [3, 2]),
    (Kind.THREAD, "tweets/20/thread", "AAAAAAAAABcAAAAAAAAAFQAAAAAAAAAAyG5vDQ", [22, 23]),
    (Kind.NOTIFICATIONS, "notifications", "AAAAAAAAAARTmlJi", [3, 2]),
    (Kind.NOTICES, "notices", "AAAAAAAAAARd2iEh", [3, 2]),
    (Kind.TOKENS, "tokens", "AAAAAAAAAARy1bdE", [3, 2]),
    (Kind.FOLLOWS, "users/1/followers", "AAAAAAAAAGg_smVq", [3, 2]),
    (Kind.FOLLOWS, "users/1/following", "AAAAAAAAAHLC0JwQ", [3, 2]),
    (Kind.FOLLOWS, "users/1/mutuals", "AAAAAAAAAHLC0JwQ", [3, 2]),
    (Kind.FOLLOWS, "users/1/followers-you-know", "AAAAAAAAAGg_smVq", [3, 2]),
    (Kind.FOLLOWS, "users/2/not-following-back", "AAAAAAAAALcp3qov", [3]),
    (Kind.FOLLOW_REQUESTS, "follow-requests", "AAAAAAAAAHye_CgC", [6, 5]),
    (Kind.BLOCKS, "blocks", "AAAAAAAAAJDcsRjD", [9, 8]),
    (Kind.MUTES, "mutes", "AAAAAAAAAIbqXoDK", [6, 5]),
    (Kind.TWEETS, "tweets/20/retweets", "AAAAAAAAACyBvASq", [3, 2]),
    (Kind.TWEETS, "tweets/20/quotes", "AAAAAAAAABcwt-2O", [22, 21]),
    (Kind.LIKES, "tweets/20/likes", "AAAAAAAAAJrd5baS", [3, 2]),
    (Kind.LIKES, "users/1/likes", "AAAAAAAAAKQchKs5", [22, 21]),
    (Kind.BOOKMARKS, "bookmarks", "AAAAAAAAAK5scqM_", [22, 21]),
    (Kind.SCHEDULED, "scheduled-tweets", "AAAAAAAAAARf4-28", [3, 2]),
    (Kind.PREFERENCES, "lists", "AAAAAAAAAAQtbS8G", [3, 2]),
    (Kind.DIRECTORY, "directory", "AAAAAAAAAAT4eX5K", [3, 2]),
    (Kind.IMPORTS, "imports", "AAAAAAAAAAQnYAZE", [3, 2]),
    (Kind.EXPORTS, "exports", "AAAAAAAAAASkvYKg", [3, 2]),
]
POLLED_TO_21 = "AAAAAAAAABWA4lfA"
# Goes on below 21, with tweet 22 still to be shown.
HOME_HOLDING_22 = "AAAAAAAAABUAAAAAAAAAAAAAAAAAAAAWSbMTRQ"


@pytest.fixture
def me(person):
    """Three or so of everything, under fixed ids."""
    me = person("me", id=ME)
    when = datetime(2009, 1, 1, tzinfo=UTC)
    common = {"created_at": when, "conversation_id": 20}
    tea = {"hashtags": [{"text": "tea", "start": 0, "end": 4}], "mentions": [], "cashtags": []}
    own = {"author_id": ME, "text": "#tea", "entities": tea | {"urls": []}, **common}
    planting.insert([Tweet(id=20, **own)])
    case = Case.objects.create(account_id=ME)
    Token.objects.update(id=4)
    for n in (2, 3, 4):
        for name, user_id in [("friend", n), ("asker", n + 3), ("pest", n + 6)]:
            User.objects.create(id=user_id, username=f"{name}_{n}", in_directory=user_id == n)
        planting.insert([Tweet(id=19 + n, reply_to_id=20, quote_of_id=20, **own)])
        planting.insert([Tweet(id=40 + n, author_id=n, retweet_of_id=20, **common)])
        Follow.objects.create(id=100 + n, source_id=n, target_id=ME)
        Follow.objects.create(id=110 + n, source_id=ME, target_id=n)
        FollowRequest.objects.create(id=120 + n, source_id=n + 3, target_id=ME)
        Mute.objects.create(id=130 + n, source_id=ME, target_id=n + 3)
        Block.objects.create(id=140 + n, source_id=ME, target_id=n + 6)
        Like.objects.create(id=150 + n, user_id=n, tweet_id=20)
        Like.objects.create(id=160 + n, user_id=ME, tweet_id=19 + n)
        Bookmark.objects.create(id=170 + n, user_id=ME, tweet_id=19 + n)
        Notification.objects.create(id=n, recipient_id=ME, type="follow", actor_id=n)
        Action.objects.create(id=n, case=case, kind="warn", reason="No.", moderator_id=2)
        Notice.objects.create(user_id=ME, action_id=n)
        ScheduledTweet.objects.create(id=n, user_id=ME, state="held", draft={}, scheduled_at=when)
        List.objects.create(id=n, user_id=ME, title="Friends")
        Import.objects.create(id=n, user_id=ME, state="done", format="twite")
        Export.objects.create(id=n, user_id=ME, state="expired")
    for n in (2, 3):
        Token.objects.create(id=n, user_id=ME, digest=str(n), scopes=["read"])
        Follow.objects.create(id=180 + n, source_id=2, target_id=n + 1)
    index_tweets(range(20, 24))
    return me


def read(me, address, **query):
    path, _, given = address.partition("?")
    page = me.get(f"/v1/{path}", **dict(parse_qsl(given)), **query)
    return [int(item.get("id") or item["action_id"]) for item in page["data"]], page["next_cursor"]


def test_each_list_issues_and_follows_the_released_cursor(me):
    for _, address, cursor, rest in RELEASED:
        assert read(me, address, limit=1)[1] == cursor, address
        assert read(me, address, cursor=cursor) == (rest, None), address


def test_home_follows_released_cursors_that_poll_or_hold_entries(me):
    assert read(me, "timeline/home", since=POLLED_TO_21) == ([23, 22], None)
    assert read(me, "timeline/home", cursor=HOME_HOLDING_22) == ([22, 20], None)
    assert decode("poll", me.get("/v1/timeline/home")["poll_cursor"])[0] > 23


def test_notifications_follow_a_cursor_that_polls(me):
    assert read(me, "notifications", since="AAAAAAAAAAKPKzaT") == ([4, 3], None)


def test_the_pages_follow_the_same_cursors(me):
    cursors = {kind: cursor for kind, _, cursor, _ in RELEASED}
    for kind, path in [(Kind.AUTHOR, "/@me"), (Kind.TAG, "/tags/tea"), (Kind.THREAD, "/t/K")]:
        html = me.http.get(path, {"cursor": cursors[kind]}).text
        linked = {base62.decode(short) for short in re.findall(r'href="[^"]*/t/(\w+)"', html)}
        assert linked - {20} == ({22, 23} if kind == Kind.THREAD else {21, 22}), path


def test_the_event_feed_reads_a_cursor_that_an_app_has_stored():
    assert decode(Kind.EVENTS, "AAAAAAAAABWcYUOU") == (21,)


def test_no_kind_is_left_out():
    elsewhere = {Kind.POLL, Kind.NOTIFICATIONS_POLL, Kind.EVENTS, Kind.STREAM}
    assert {kind for kind, *_ in RELEASED} | elsewhere == set(Kind)
