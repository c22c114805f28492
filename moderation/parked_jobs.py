"""Retrying a parked job, with an entry in the audit log."""

from django.db import transaction

from accounts.models import User
from core.errors import Code, Problem
from moderation import audit
from outbox import running
from outbox.models import Job


@transaction.atomic
def retry(superuser: User, job: Job, reason: str = "") -> None:
    if not superuser.is_superuser:
        raise Problem(Code.NOT_OWNER, "Only a superuser can retry a job.")
    if running.retry(running.parked().filter(id=job.id)):
        audit.record(superuser, "Retry job", f"Job {job.id}, {job.handler}", reason)
