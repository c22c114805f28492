"""Checks of the optional engines. Each says nothing on a site that does without its engine."""

import time
from collections.abc import Iterator
from contextlib import closing
from typing import TYPE_CHECKING, cast

from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import storages
from django.db import DEFAULT_DB_ALIAS, connections

from attachments import files, public_copies
from core import replicas, sql
from search import engines, reindexing
from tweets.store import stats
from twitter import environment
from twitter.doctor import postgres
from twitter.doctor.findings import Finding, advise, require

if TYPE_CHECKING:
    from attachments.s3 import Bucket

REPLICA_SECONDS = 4

_IDENTITY = """
    SELECT system_identifier, current_database(), pg_is_in_recovery() FROM pg_control_system()
"""


def leases() -> Iterator[Finding]:
    if settings.LEASE_DATABASE:
        own = connections.create_connection(DEFAULT_DB_ALIAS)
        own.settings_dict = {**own.settings_dict, **settings.LEASE_DATABASE}
        with closing(own), own.cursor() as cursor:
            cursor.execute(_IDENTITY)
            is_same = cursor.fetchall() == sql.rows(_IDENTITY)
        yield require(
            is_same,
            f"Snowflake leases come from {'this' if is_same else 'another'} database",
            "Make TWITE_LEASE_DATABASE_URL lead where DATABASE_URL does, or ids can repeat.",
        )
    elif postgres.is_pooled():
        remedy = "Set TWITE_LEASE_DATABASE_URL to a pool of their own, or writes can stall."
        yield Finding("warn", "Snowflake leases share a pooler's connections", remedy)


def postgres_replicas() -> Iterator[Finding]:
    """Uses the same health check as a web process, so that the two agree."""
    deadline = time.monotonic() + REPLICA_SECONDS
    try:
        for replica in replicas.configured():
            while not (is_usable := replica.is_usable()) and time.monotonic() < deadline:
                time.sleep(0.05)
            reason = replica.complaint.partition("\n")[0] or "it is slow"
            yield advise(
                is_usable,
                f"The replica {replica.name} is {'in use' if is_usable else f'bypassed: {reason}'}",
                "Have it stream from the primary, or take it out of TWITE_REPLICA_URLS.",
            )
    finally:
        replicas.stop_watching()


def opensearch() -> Iterator[Finding]:
    """Looks for the oldest tweet, which a reindex adds last and a lost index lacks."""
    if not settings.OPENSEARCH_URL:
        return
    oldest = stats.oldest_original_id() or 0
    is_filled = bool(engines.opensearch().holds(range(oldest, oldest + 1))) or not oldest
    yield advise(
        is_filled,
        f"OpenSearch {'has' if is_filled else 'lacks'} the oldest tweets",
        f"Run `twite reindex{'' if reindexing.is_unfinished() else ' --restart'}`.",
    )


def buckets() -> Iterator[Finding]:
    if not environment.text("TWITE_S3_BUCKET", ""):
        return
    private = cast("Bucket", storages["default"])
    name = private.save(files.new_name("png"), ContentFile(b"twite doctor"))
    try:
        is_open = private.lets_anyone_read(name) or private.lets_anyone_list()
        yield require(
            not is_open,
            f"The private bucket is {'open' if is_open else 'closed'} to the public",
            "Close it: it holds archives, exports, evidence and withdrawn media.",
        )
        if public_copies.are_kept():
            yield _public_bucket(private, name)
    finally:
        private.delete(name)


def _public_bucket(private: "Bucket", name: str) -> Finding:
    public = public_copies.bucket()
    public.copy_from(private, name)
    public.delete(name)
    is_listed = public.lets_anyone_list()
    return require(
        not is_listed,
        f"The public bucket takes copies, and {'shows' if is_listed else 'hides'} their names",
        "Let the public read it but not list it: a name is all that guards a protected picture.",
    )
