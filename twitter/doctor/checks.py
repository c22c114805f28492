"""Every check, in order. One that raises is reported as a failure, and the rest still run."""

from collections.abc import Iterator
from functools import partial

from django.conf import settings
from django.db import connection

from twitter.doctor import (
    cluster,
    engines,
    files,
    host,
    mail,
    oidc,
    postgres,
    proxy,
    redis_servers,
    regions,
    streams,
)
from twitter.doctor.findings import Check, Finding

_REACH_POSTGRES = "See that Postgres runs, that DATABASE_URL leads to it, and that it is migrated."
_REACH_CACHE = "See that it runs, and that REDIS_URL and any TWITE_REDIS_CLUSTER lead to it."
_REACH_FIRST = "See that the link is up, and that both TWITE_REGION_PRIMARY_ URLs lead across it."
# Checks of what the first region does for the whole site.
_FOR_THE_FIRST_REGION = {
    "the leases",
    "the outbox",
    "the counts",
    "the backups",
    "the mail server",
    "the OpenID provider",
    "the letters",
}
_REACH_BROKER = (
    "See that CELERY_BROKER_URL leads to a running one. For a private CA, add ?ssl_ca_certs=FILE."
)


def examine(*, all_counts: bool = False, all_files: bool = False) -> Iterator[Finding]:
    checks: list[tuple[str, Check, str]] = [
        ("the packages", host.packages, "Install Twite with pip, or run `bin/setup`."),
        ("the settings", host.configuration, "Correct that setting."),
        ("the storage", host.storage, "Let this user write to the media folder or the bucket."),
        ("the buckets", engines.buckets, "Make them, and let Twite get, put, delete and list."),
        ("the disk", host.disk, "Let this user into TWITE_DATA_DIR."),
        ("the proxy", proxy.nginx, "Let this user into TWITE_DATA_DIR."),
        ("the streams", streams.process, "Let this user into TWITE_DATA_DIR."),
        ("the cache", redis_servers.cache, _REACH_CACHE),
        ("the broker", redis_servers.broker, _REACH_BROKER),
        ("that cache and broker are apart", redis_servers.separation, "Mend the above first."),
        ("Postgres", postgres.server, _REACH_POSTGRES),
        ("the workers", cluster.workers, _REACH_POSTGRES),
        ("the shards", cluster.shard_placement, "Mend the above first."),
        ("the clock", postgres.clock, _REACH_POSTGRES),
        ("the leases", engines.leases, "See that TWITE_LEASE_DATABASE_URL leads to Postgres."),
        ("the replicas", engines.postgres_replicas, _REACH_POSTGRES),
        ("the region's replica", regions.replica, _REACH_FIRST),
        ("the region's lease", regions.lease, _REACH_CACHE),
        ("the first region", regions.first_region, _REACH_FIRST),
        ("OpenSearch", engines.opensearch, "See that TWITE_OPENSEARCH_URL leads to a running one."),
        ("the migrations", postgres.migrations, _REACH_POSTGRES),
        ("the outbox", postgres.outbox, _REACH_POSTGRES),
        ("the regions", regions.others, _REACH_POSTGRES),
        ("the counts", partial(postgres.counts, everything=all_counts), _REACH_POSTGRES),
        ("the files", partial(files.stored, everything=all_files), "Mend the above first."),
        ("the backups", files.backup, "Let this user into TWITE_DATA_DIR."),
        ("the mail server", mail.server, mail.REMEDY),
        ("the OpenID provider", oidc.discovery, oidc.REMEDY),
        ("the letters", mail.letters, _REACH_POSTGRES),
    ]
    for subject, check, remedy in checks:
        if settings.IS_SECOND_REGION and subject in _FOR_THE_FIRST_REGION:
            continue
        try:
            yield from check()
        except Exception as error:  # Servers' clients and storages share no base class.
            reason = str(error).partition("\n")[0] or type(error).__name__
            yield Finding("FAIL", f"Cannot check {subject}: {reason}", remedy)
            connection.close()
