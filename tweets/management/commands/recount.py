from collections.abc import Iterator
from typing import Any

from django.core.management.base import BaseCommand
from django.db.models import QuerySet

from accounts.graph.counts import recount_follows
from accounts.models import User
from core.cache import generation
from tweets.models import Tweet
from tweets.store import counters

_BATCH = 1000


class Command(BaseCommand):
    help = "Set every count from the rows that it counts. Safe while serving."

    def handle(self, *args: Any, **options: Any) -> None:
        wrong = 0
        try:
            for ids in _batches(User.objects.all()):
                wrong += recount_follows(ids) + counters.recount_authors(ids)
            for ids in _batches(Tweet.objects.all()):
                wrong += counters.recount(ids)
        finally:
            if wrong:
                generation.retire()
        self.stdout.write(f"Made {wrong} corrections.")


def _batches(rows: QuerySet[Any]) -> Iterator[list[int]]:
    ids = rows.order_by("id").values_list("id", flat=True)
    last = -1
    while batch := list(ids.filter(id__gt=last)[:_BATCH]):
        yield batch
        last = batch[-1]
