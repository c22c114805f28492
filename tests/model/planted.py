"""Bugs that feed systems really have. Each function plants one with pytest's `monkeypatch`."""

from contextlib import suppress
from unittest import mock

from django.utils import timezone

from accounts import cache as accounts
from accounts.models import Delivery
from accounts.preferences.cache import LISTS
from api.v1 import timelines
from core.cache import changes, generation, local
from core.cache.redis import RedisDown
from core.paging.bounds import Page
from outbox import progress
from timelines import candidates, celebrities, feed, hashtags, home, queries, windows
from tweets import visibility
from tweets.store.rows import AuthorRows

FAULTS = {}


def fault(*, walk):
    """`walk` is a seed that finds it early. If it no longer does, the test tries the next ones."""

    def register(plant):
        FAULTS[plant.__name__] = plant, walk
        return plant

    return register


@fault(walk=0)
def home_ends_with_its_window(patch):
    real = candidates._merge
    patch.setattr(
        candidates,
        "_merge",
        lambda slices, count: real([[windows.BEGINNING] if s == [] else s for s in slices], count),
    )


@fault(walk=0)
def the_merge_runs_past_the_end_of_a_window(patch):
    def merge(slices, count):
        if not all(slices):
            return None
        ids = sorted({each for ids in slices for each in ids} - {windows.BEGINNING}, reverse=True)
        is_last = len(ids) <= count and all(ids[-1] == windows.BEGINNING for ids in slices)
        return Page(ids[:count], None if is_last else ids[:count][-1])

    patch.setattr(candidates, "_merge", merge)


@fault(walk=3)
def fan_out_stops_after_one_page(patch):
    real = queries.followers_page
    patch.setattr(queries, "followers_page", lambda *args: (real(*args)[0], None))


@fault(walk=7)
def a_follow_keeps_the_old_window(patch):
    real = generation.Cache.run

    def run(cache, commands):
        drops_a_home = commands and commands[0][0] == "DEL" and "home:" in commands[0][1]
        return [] if drops_a_home else real(cache, commands)

    patch.setattr(generation.Cache, "run", run)


@fault(walk=23)
def a_window_opens_only_after_postgres_is_read(patch):
    real = windows.build

    def build(cache, keys, load):
        loaded = load(list(keys))
        real(cache, keys, lambda ours: {key: loaded[key] for key in ours})

    patch.setattr(windows, "build", build)


@fault(walk=8)
def followers_are_not_told_of_a_new_celebrity(patch):
    patch.setattr(celebrities, "VIEWERS", mock.Mock())


@fault(walk=3)
def a_faded_celebrity_is_no_longer_merged(patch):
    query = accounts._VIEWERS.replace("<> %(pushed)s", f"NOT IN (%(pushed)s, {Delivery.FADED})")
    patch.setattr(accounts, "_VIEWERS", query)


@fault(walk=11)
def polls_do_not_wait_for_fan_out(patch):
    patch.setattr(progress, "settled_until", timezone.now)


@fault(walk=7)
def a_write_that_misses_redis_is_shrugged_off(patch):
    def update(change):
        if cache := generation.for_reading():
            with suppress(RedisDown):
                change(cache)

    patch.setattr(generation, "update", update)


@fault(walk=0)
def a_delete_leaves_the_cached_tweet(patch):
    real = AuthorRows.announce
    patch.setattr(AuthorRows, "announce", lambda rows, t: None if t.deleted_at else real(rows, t))


@fault(walk=18)
def a_mute_misses_retweets(patch):
    patch.setattr(home, "is_muted", lambda viewer, tweet: tweet.author_id in viewer.muting)


@fault(walk=14)
def a_retweet_outlives_its_hidden_original(patch):
    real = visibility.may_see

    def may_see(viewer, tweet_id, tweets, authors):
        tweet = tweets.get(tweet_id)
        if tweet and tweet.retweet_of and not tweet.is_deleted:
            return visibility.is_open_to(viewer, authors[tweet.author_id])
        return real(viewer, tweet_id, tweets, authors)

    patch.setattr(visibility, "may_see", may_see)


@fault(walk=3)
def the_repeat_span_is_one_short(patch):
    patch.setattr(feed, "REPEAT_SPAN", feed.REPEAT_SPAN - 1)


@fault(walk=3)
def a_cursor_forgets_its_undecided_retweet(patch):
    real = timelines.home_position
    patch.setattr(timelines, "home_position", lambda *cursors: real(*cursors)._replace(held=()))


@fault(walk=0)
def a_change_of_a_viewer_is_left_out_of_the_log(patch):
    real = changes.make

    def make(cache, commands, names):
        real(cache, commands, [name for name in names if not name.startswith("viewer:")])

    patch.setattr(changes, "make", make)


@fault(walk=0)
def a_process_keeps_its_cache_when_the_log_is_lost(patch):
    patch.setattr(local.ProcessCache, "_empty", lambda process: None)


@fault(walk=0)
def a_restricted_tweet_is_shown_to_everyone(patch):
    patch.setattr(visibility, "_is_in_audience", lambda viewer, tweet: True)


@fault(walk=1)
def a_hashtags_window_misses_new_tweets(patch):
    patch.setattr(hashtags, "deliver", lambda cache, tags, tweet_id: None)


@fault(walk=0)
def postgres_offers_no_tweets_by_hashtag(patch):
    patch.setattr(home.Home, "query", feed.Feed.query)


@fault(walk=0)
def a_list_keeps_its_old_members(patch):
    patch.setattr(LISTS, "forget", lambda *list_ids: None)
