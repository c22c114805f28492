"""What all jobs share: starting one, moving it on safely, and ending it."""

import math
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import TypeVar

import msgspec
from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone

import outbox
from accounts.models import User
from core.errors import Code, Problem, not_found
from core.outages import is_outage
from core.paging.bounds import Bounds, Page, page_of_rows
from search import indexing
from transfer.events import ImportEnded
from transfer.imports import report
from transfer.imports.report import Report
from transfer.models import Import, Job, State

J = TypeVar("J", bound=Job)

# Below the outbox's own limit, at which the job would be parked and stay active.
MAX_FAILURES = 3
GAVE_UP = "It kept failing on our side. The server's log has the cause."
NOT_STORED = "The server could not store it. Try again later."

_DAY = timedelta(days=1)


class Overtaken(Exception):
    """Someone else has moved the job on, or has called it off."""


class CannotGoOn(Exception):
    """The job must fail. The message tells its owner why."""


def new_file_name() -> str:
    """Outside the names that `attachments` serves."""
    return f"private/transfers/{secrets.token_hex(16)}"


def repacked_name(name: str) -> str:
    """For the ZIP that is made of an uploaded tar file."""
    return f"{name}.zip"


def one(jobs: QuerySet[J], user_id: int, job_id: int) -> J:
    for job in jobs.filter(user_id=user_id, id=job_id):
        return job
    raise not_found(jobs.model.__name__.lower())


def page(jobs: QuerySet[J], user_id: int, bounds: Bounds) -> Page[J, int]:
    return page_of_rows(jobs.filter(user_id=user_id), bounds)


def check_rate(jobs: QuerySet[J], user_id: int, a_day: int) -> None:
    now = timezone.now()
    recent = jobs.filter(user_id=user_id, created_at__gt=now - _DAY).exclude(error=NOT_STORED)
    times = list(recent.values_list("created_at", flat=True))
    if settings.RATE_LIMITS and len(times) >= a_day:
        detail = f"The limit is {a_day} {jobs.model.__name__.lower()}s a day."
        wait = math.ceil((min(times) + _DAY - now).total_seconds())
        raise Problem(Code.RATE_LIMITED, detail, retry_after=max(1, wait))


@contextmanager
def only_one_active(kind: type[Job]) -> Iterator[None]:
    """A transaction that makes a job active, and stands only if its account has no other."""
    try:
        with transaction.atomic():
            yield
    except IntegrityError as error:
        if "_one_active" not in str(error):
            raise
        raise busy(kind) from None


def busy(kind: type[Job]) -> Problem:
    detail = f"Another {kind.__name__.lower()} is under way. Wait for it, or call it off."
    return Problem(Code.WRONG_STATE, detail)


def attempt(jobs: QuerySet[J], job_id: int) -> J | None:
    """Load the job. This run counts as a failure until it makes progress."""
    job = jobs.filter(id=job_id)
    job.update(failures=F("failures") + 1)
    return job.first()


@contextmanager
def outlasting_outages(job: Job) -> Iterator[None]:
    """A run that met an outage or a full disk is not counted as a failure."""
    try:
        yield
    except Exception as error:
        if is_outage(error):
            counted = type(job)._default_manager.filter(id=job.id, failures__gt=0)
            counted.update(failures=F("failures") - 1)
        raise


@contextmanager
def step(job: Import) -> Iterator[Report]:
    """A transaction that saves some work together with the job's progress and its report.

    It stands only if `job` is up to date, so any number of runners can be killed or overlap.
    """
    with transaction.atomic():
        if not Import.objects.filter(id=job.id, step=job.step).update(step=F("step") + 1):
            raise Overtaken
        tally = report.of(job)
        yield tally
        job.step, job.failures, job.updated_at = job.step + 1, 0, timezone.now()
        job.report = msgspec.to_builtins(tally)
        job.save()
        if job.state in (State.DONE, State.FAILED, State.UNDONE):
            outbox.emit(ImportEnded(job_id=job.id))


def fail(job: Import, error: str) -> None:
    """What it has added stays, and can be undone. Importing the file again adds the rest."""
    step_seen = job.step
    job.refresh_from_db()  # A step that was rolled back may have left its changes on it.
    job.step = step_seen
    with step(job):
        job.state, job.error = State.FAILED, error


def catch_up_search(job: Import) -> None:
    """Index the last step's tweets, outside a transaction. After a crash it is safely repeated."""
    indexing.index_tweets(job.unindexed)
    job.unindexed = []


def check_account(job: Import) -> None:
    if not User.objects.filter(id=job.user_id, is_active=True).exists():
        raise CannotGoOn("The account is not active.")
