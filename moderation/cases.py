"""Cases, which group reports, evidence and actions by their target."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.contrib.postgres.aggregates import ArrayAgg
from django.db import transaction
from django.db.models import Count, Min, QuerySet

from accounts.models import User
from moderation.models import Case, Report


def about(account_id: int, tweet_id: int | None = None) -> Case:
    target = {"account_id": account_id, "tweet_id": tweet_id}
    return Case.objects.get_or_create(defaults=None, **target)[0]


@contextmanager
def locked(case: Case) -> Iterator[User]:
    """A transaction in which nobody else reports or acts on the account, even a deleted one."""
    with transaction.atomic():
        yield User.objects.select_for_update(no_key=True).get(id=case.account_id)


def open_reports(case: Case) -> QuerySet[Report]:
    return Report.objects.filter(case=case, settled_by=None)


def update_summary(case: Case) -> None:
    """Recompute the case's columns that sum up its open reports. Call it inside `locked`."""
    summary = open_reports(case).aggregate(
        reporters=Count("reporter", distinct=True),
        reasons=ArrayAgg("reason", distinct=True, default=[]),
        waiting_since=Min("created_at"),
    )
    Case.objects.filter(id=case.id).update(**summary)


def reported_tweet_ids() -> QuerySet[Any, Any]:
    """A subquery. Staff may read a mentioned-only tweet only if it is among these."""
    return Report.objects.filter(case__tweet__isnull=False).values("case__tweet_id")
