"""Checks of a site with more than one region. They say nothing on any other."""

import time
from collections.abc import Iterator

import psycopg
from django.conf import settings
from django.test import RequestFactory

from core import sql
from core.cache import generation
from outbox import regions
from outbox.subscriptions import FANOUT
from regions import envelope, forwarding
from regions.first_region import FirstRegion
from twitter import environment
from twitter.doctor import postgres
from twitter.doctor.findings import Finding, advise, require

LEASE_WAIT_SECONDS = 3

_IDENTITY = "SELECT system_identifier, current_database() FROM pg_control_system()"
_REPLICA = "SELECT pg_is_in_recovery(), current_setting('hot_standby_feedback')"
_IS_OWNER = "SELECT pg_has_role(relowner, 'USAGE') FROM pg_class WHERE oid = 'outbox_job'::regclass"


def others() -> Iterator[Finding]:
    """As the first region sees them."""
    for region in regions.states():
        if not settings.IS_SECOND_REGION:
            silent = region.silent_seconds
            yield require(
                not silent,
                f"The region {region.name} has "
                + (f"had no lease for {silent:.0f} s" if silent else "its lease"),
                "Run `twite doctor` there.",
            )
        yield require(
            region.lag_seconds <= FANOUT.late_after,
            f"The region {region.name} is {region.lag_seconds:.0f} s behind "
            f"({region.pending:,} jobs)",
            "See that its relay and its workers run. If they do, add workers.",
        )


def replica() -> Iterator[Finding]:
    if not settings.IS_SECOND_REGION:
        return
    ((is_standby, feedback),) = sql.rows(_REPLICA)
    url = environment.text("TWITE_REGION_PRIMARY_DATABASE_URL", "")
    with psycopg.connect(url, connect_timeout=5) as first:
        is_ours = is_standby and first.execute(_IDENTITY).fetchall() == sql.rows(_IDENTITY)
        is_owner = first.execute(_IS_OWNER).fetchall() == [(True,)]
    yield require(
        is_ours,
        f"Postgres is {'a' if is_ours else 'no'} replica of the first region's",
        "Point DATABASE_URL at one, and TWITE_REGION_PRIMARY_DATABASE_URL at its primary.",
    )
    is_direct = not postgres.is_pooled()
    yield require(
        is_direct,
        f"The replica is reached {'directly' if is_direct else 'through a pooler'}",
        "Point DATABASE_URL at the replica itself, or its crash could go unnoticed.",
    )
    yield require(
        is_owner,
        f"The lease is renewed as {'the' if is_owner else 'another than the'} site's role",
        "Use the first region's role in TWITE_REGION_PRIMARY_DATABASE_URL, or polls skip tweets.",
    )
    yield advise(
        feedback == "on",
        f"The replica has hot_standby_feedback {feedback}",
        "Turn it on, or a slow query here holds up replication, and the lease with it.",
    )


def lease() -> Iterator[Finding]:
    if not settings.IS_SECOND_REGION:
        return
    deadline = time.monotonic() + LEASE_WAIT_SECONDS
    while not (has_lease := generation.for_chores()) and time.monotonic() < deadline:
        time.sleep(0.1)
    yield require(
        has_lease,
        f"This region has {'its lease' if has_lease else 'no lease, so passes every read on'}",
        "See that `twite relay` runs here, and that the replica keeps up. Its log says more.",
    )


def first_region() -> Iterator[Finding]:
    if not settings.IS_SECOND_REGION:
        return
    first = FirstRegion(settings.REGION_PRIMARY_URL)
    answer = forwarding.forward(first, RequestFactory().get("/healthz"), may_write=True)
    yield require(
        answer.status_code == 200,
        f"The first region answers {answer.status_code} to a request that is passed on",
        "Give both regions one TWITE_SECRET_KEY and one clock, and check TWITE_REGION_PRIMARY_URL.",
    )
    if answer.status_code == 200 and generation.for_chores():
        is_known = envelope.COMMIT_HEADER in answer
        yield require(
            is_known,
            f"The first region {'knows' if is_known else 'knows nothing'} of that lease",
            "This region follows a database that the first does not use. Stop it, and mend that.",
        )
