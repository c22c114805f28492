"""Indexing again the tweets that release 1 folded without `core.text.keyboards`."""

from django.db import transaction

import outbox
from core import releases
from core.paging.bounds import TOP
from core.text.words import has_keyboard_variants
from search import indexing
from search.models import Refolding
from tweets.store import searching

BATCH = 2_000


class RefoldingDue(outbox.Event, frozen=True):
    before: int = TOP


def queue() -> None:
    """A chore. It starts over each time release 1 has stopped, as after a rollback."""
    if seen_at := releases.newly_gone(1, Refolding):
        with transaction.atomic():
            if Refolding.objects.get_or_create(seen_at=seen_at)[1]:
                outbox.emit(RefoldingDue())


def run(event: RefoldingDue) -> RefoldingDue | None:
    """One batch, newest first."""
    texts = searching.texts_beyond_ascii(event.before, BATCH)
    indexing.index_tweets([id_ for id_, text in texts if text and has_keyboard_variants(text)])
    return RefoldingDue(before=texts[-1][0]) if len(texts) == BATCH else None
