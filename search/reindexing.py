"""Indexing every tweet again. Entries are replaced in place, so search works throughout."""

from collections.abc import Iterator

from core.paging.bounds import TOP
from search import engines, indexing
from search.models import Reindexing
from tweets.store import searching

_ONLY_ROW = 1


def is_unfinished() -> bool:
    return Reindexing.objects.exists()


def forget_progress() -> None:
    Reindexing.objects.all().delete()


def remaining() -> int:
    return searching.count_below(_done_from_id())


def run() -> Iterator[int]:
    """Go on from where the last run stopped, newest first. Yields the size of each batch done."""
    before = _done_from_id()
    while before:
        batch = searching.ids_below(before, indexing.BATCH)
        lowest = batch[-1] if len(batch) == indexing.BATCH else 0
        # The index may also hold tweets whose rows are gone.
        held = (engine.holds(range(lowest, before)) for engine in engines.written())
        indexing.index_tweets(set(batch).union(*held))
        Reindexing.objects.update_or_create(id=_ONLY_ROW, defaults={"done_from_id": lowest})
        before = lowest
        yield len(batch)
    forget_progress()


def _done_from_id() -> int:
    return next(iter(Reindexing.objects.values_list("done_from_id", flat=True)), TOP)
