"""Keeping complete the windows of hashtags, which the homes of their followers merge in."""

from collections.abc import Collection

from django.db import transaction

import outbox
from core import releases
from core.cache import generation
from core.cache.generation import Cache
from core.paging.bounds import TOP
from timelines import windows
from tweets.models import HashtagBackfill
from tweets.store import hashtags

BACKFILL_BATCH = 5_000


class HashtagBackfillDue(outbox.Event, frozen=True):
    before: int = TOP


class HashtagsBackfilled(outbox.Event, frozen=True):
    tags: tuple[int, ...]

    may_hide = False


def window_key(cache: Cache, tag: int) -> str:
    return f"{cache.name}:{{{tag % 64}}}tag:{tag}"


def deliver(cache: Cache, tags: Collection[int], tweet_id: int) -> None:
    windows.deliver(cache, [window_key(cache, tag) for tag in tags], tweet_id)


def queue_backfill() -> None:
    """A chore. Release 1 records no hashtags, so they are filled in each time it has stopped."""
    if seen_at := releases.newly_gone(1, HashtagBackfill):
        with transaction.atomic():
            if HashtagBackfill.objects.get_or_create(seen_at=seen_at)[1]:
                outbox.emit(HashtagBackfillDue())


def backfill(event: HashtagBackfillDue) -> HashtagBackfillDue | None:
    """One batch, newest first. The windows that lack it are dropped, to be built again."""
    uses, before = hashtags.uses_below(event.before, BACKFILL_BATCH)
    if tags := {tag for tag, _ in uses}:
        with transaction.atomic():
            hashtags.add(uses)
            outbox.emit(HashtagsBackfilled(tags=tuple(tags)))
    return None if before is None else HashtagBackfillDue(before=before)


def drop_windows(event: HashtagsBackfilled) -> None:
    generation.update(lambda cache: cache.run([("DEL", window_key(cache, t)) for t in event.tags]))
