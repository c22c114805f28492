"""Trending hashtags. They are ranked by accounts and not by tweets, so posting more adds nothing.

Nothing is counted when a tweet is posted. A web process ranks the tags when it is asked, and keeps
the ranking for a while. Each read then checks a sample of each tag's tweets, so a delete, a
suspension, a block or a moderator's hiding holds at once.
"""

import threading
import time
from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, timedelta
from typing import NamedTuple

from django.utils import timezone

from accounts.cache import Viewer
from community.models import HiddenTag
from core.text.words import fold
from idgen import Snowflake
from tweets import visibility
from tweets.hydration import Hydrator
from tweets.store import recent
from tweets.store.recent import TagUse

MAX_TRENDS = 40
MIN_ACCOUNTS = 2
MOST_TAGS_IN_A_TWEET = 10  # One with more counts for none.
HISTORY_DAYS = 7
FRESH_FOR = timedelta(days=2)
HALF_LIFE = timedelta(hours=12)

_CANDIDATES = 200
_SAMPLE = 5
# A ranking is kept this many times as long as it took, so it costs a process 1% of a core at most.
_KEPT_TIMES_AS_LONG = 100
_KEPT_AT_MOST_SECONDS = 60
_MS = timedelta(milliseconds=1)


class Day(NamedTuple):
    day: date
    tweets: int
    accounts: int


class Trend(NamedTuple):
    name: str
    key: str
    accounts: int  # That have used it within `FRESH_FOR`.
    score: float
    history: list[Day]  # Today first.
    sample: list[int]  # Tweets, each by another account.


class _Ranking:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._trends: list[Trend] = []
        self.expires = 0.0

    def get(self) -> list[Trend]:
        with self._lock:
            if (began := time.monotonic()) >= self.expires:
                self._trends = _rank()
                took = time.monotonic() - began
                self.expires = began + min(took * _KEPT_TIMES_AS_LONG, _KEPT_AT_MOST_SECONDS)
            return self._trends


ranking = _Ranking()


def tags(viewer: Viewer, limit: int) -> list[Trend]:
    ranked = ranking.get()
    hidden = HiddenTag.objects.filter(key__in=[trend.key for trend in ranked])
    hidden_keys = set(hidden.values_list("key", flat=True))
    # Twice as many, for those whose tweets turn out to be hidden.
    allowed = [each for each in ranked if each.key not in hidden_keys][: 2 * min(limit, MAX_TRENDS)]
    hydrator = Hydrator(viewer)
    listed = {
        tweet.id
        for tweet in hydrator.visible(list({i for trend in allowed for i in trend.sample}))
        if visibility.is_listed_publicly(viewer, tweet, hydrator.author_of(tweet))
        and not visibility.is_muted(viewer, tweet)
    }
    shown = [each for each in allowed if len(listed.intersection(each.sample)) >= MIN_ACCOUNTS]
    return shown[: min(limit, MAX_TRENDS)]


def _rank() -> list[Trend]:
    now_ms = time.time_ns() // 1_000_000
    by_key: defaultdict[str, list[TagUse]] = defaultdict(list)
    for use in recent.tag_uses(
        above=int(Snowflake(now_ms - timedelta(HISTORY_DAYS) // _MS)),
        fresh_above=int(Snowflake(now_ms - FRESH_FOR // _MS)),
        tags=_CANDIDATES,
        most_in_a_tweet=MOST_TAGS_IN_A_TWEET,
    ):
        by_key[fold(use.name)].append(use)
    trends = (_trend(key, uses, now_ms) for key, uses in by_key.items())
    shared = [trend for trend in trends if trend.accounts >= MIN_ACCOUNTS]
    return sorted(shared, key=lambda trend: (-trend.score, trend.key))


def _trend(key: str, uses: Sequence[TagUse], now_ms: int) -> Trend:
    """Each account adds at most 1 to the score, and less the longer ago it last used the tag."""
    newest = {use.author_id: use for use in sorted(uses, key=lambda use: use.newest_id)}
    ages = {
        use: (now_ms - Snowflake.from_int(use.newest_id).unix_ms) * _MS for use in newest.values()
    }
    fresh = sorted((use for use in ages if ages[use] < FRESH_FOR), key=lambda use: ages[use])
    return Trend(
        name=Counter(use.name for use in newest.values()).most_common(1)[0][0],
        key=key,
        accounts=len(fresh),
        score=sum(0.5 ** (ages[use] / HALF_LIFE) for use in fresh),
        history=_history(uses),
        sample=[use.newest_id for use in fresh[:_SAMPLE]],
    )


def _history(uses: Sequence[TagUse]) -> list[Day]:
    days = [timezone.now().date() - timedelta(back) for back in range(HISTORY_DAYS)]
    by_day = {day: [use for use in uses if use.day == day] for day in days}
    return [
        Day(day, sum(use.tweets for use in some), len({use.author_id for use in some}))
        for day, some in by_day.items()
    ]
