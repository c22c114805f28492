"""Retrying a parked job, with an entry in the audit log."""

from django.db import transaction
from django.db.models import QuerySet

from accounts.models import User
from core.errors import Code, Problem
from moderation import audit
from outbox import running
from outbox.models import Job


def retry(superuser: User, job: Job, reason: str = "") -> None:
    if not superuser.is_superuser:
        raise Problem(Code.NOT_OWNER, "Only a superuser can retry a job.")
    retry_all(superuser, running.parked().filter(id=job.id), reason)


@transaction.atomic
def retry_all(by: User | None, parked: QuerySet[Job], reason: str = "") -> int:
    """`by` is None for the operator at a command line."""
    jobs = parked.select_for_update().values_list("id", "handler")
    audit.record_each(by, "Retry job", (f"Job {id_}, {handler}" for id_, handler in jobs), reason)
    return running.retry(parked)
