from itertools import islice
from typing import Any

from django.core.management.base import BaseCommand

from accounts.graph.counts import recount_follows
from accounts.models import User
from core import tables
from core.cache import generation
from tweets.store import counters, stats

_BATCH = 1000


class Command(BaseCommand):
    help = "Set every count from the rows that it counts. Safe while serving."

    def handle(self, *args: Any, **options: Any) -> None:
        user_ids, tweet_ids, wrong = tables.ids(User.objects.all()), stats.ids(), 0
        try:
            while batch := list(islice(user_ids, _BATCH)):
                wrong += recount_follows(batch) + counters.recount_authors(batch)
            while batch := list(islice(tweet_ids, _BATCH)):
                wrong += counters.recount(batch)
        finally:
            if wrong:
                generation.retire()
        self.stdout.write(f"Made {wrong} corrections.")
