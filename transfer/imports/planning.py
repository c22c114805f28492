"""Planning an import once the whole file is staged: what to skip, and the order of the rest."""

from datetime import UTC, date, datetime, time
from itertools import takewhile

from django.conf import settings

from accounts.cache import viewer_of
from accounts.limits import POSTING
from core import sql
from core.paging.bounds import TOP
from core.times import to_unix_ms
from transfer import jobs
from transfer.imports import contacts, origins, preferences, report, staging
from transfer.imports.report import Report
from transfer.models import Import, Phase, Staged
from transfer.readers.items import Kind, Reason, Source

# From the first trials of Circles to their end.
CIRCLES = date(2022, 5, 1), date(2023, 10, 31)
_DAY_MS = 86_400_000

_NOT_SKIPPED = "job_id = %(job)s AND skip = ''"
_TWEETS = f"{_NOT_SKIPPED} AND kind = 'tweets'"
_DUPLICATES = f"""
    UPDATE transfer_staged SET skip = 'duplicate' WHERE id IN (
        SELECT id FROM (
            SELECT id, min(id) OVER (PARTITION BY kind, coalesce(target_id::text, key)) earliest
            FROM transfer_staged WHERE {_NOT_SKIPPED}
        ) copies WHERE id <> earliest
    )
"""
# Only an edited tweet's last version is imported (or none, if it is blocked), with all replies.
_EDITS = """
    WITH version AS (
        SELECT id, key, first_value(key) OVER (PARTITION BY version_of ORDER BY rank DESC) latest
        FROM transfer_staged
        WHERE job_id = %(job)s AND skip IN ('', 'not_allowed') AND version_of <> ''
    ), superseded AS (
        UPDATE transfer_staged staged SET skip = 'superseded', version_of = latest FROM version
        WHERE staged.id = version.id AND version.key <> latest RETURNING version.key, latest
    )
    SELECT key, latest FROM superseded
"""
_REDIRECT = f"""
    UPDATE transfer_staged SET reply_to = latest
    FROM unnest(%(keys)s::text[], %(latest)s::text[]) edit(superseded, latest)
    WHERE {_TWEETS} AND reply_to = superseded
"""
_OUT_OF_RANGE = f"""
    UPDATE transfer_staged SET skip = 'out_of_range'
    WHERE {_TWEETS} AND sort_ms NOT BETWEEN %(first)s AND %(last)s
"""
_KEYS = f"SELECT id, key FROM transfer_staged WHERE {_TWEETS}"
_KEYS_A_QUERY = 5000
_REPLIES = f"""
    WITH tweet AS MATERIALIZED (
        SELECT id, key, reply_to, sort_ms, rank FROM transfer_staged WHERE {_TWEETS}
    )
    SELECT reply.id, reply.sort_ms, reply.rank, parent.id, parent.sort_ms, parent.rank
    FROM tweet reply JOIN tweet parent ON parent.key = reply.reply_to
"""
_ANY_TOO_EARLY = f"""
    SELECT count(*) FROM ({_REPLIES}) pair(id, ms, rank, parent, parent_ms, parent_rank)
    WHERE (ms, rank, id) <= (parent_ms, parent_rank, parent)
"""
_MOVE = """
    UPDATE transfer_staged staged SET sort_ms = moved.ms, rank = moved.rank, depth = moved.depth
    FROM unnest(%(ids)s::bigint[], %(ms)s::bigint[], %(ranks)s::bigint[], %(depths)s::int[])
        moved(id, ms, rank, depth)
    WHERE staged.id = moved.id
"""
_SKIPPED = """
    SELECT kind, skip, count(*), (array_agg(key ORDER BY id))[:%(examples)s]
    FROM transfer_staged WHERE job_id = %(job)s AND skip <> '' GROUP BY kind, skip ORDER BY min(id)
"""


def plan(job: Import, source: Source) -> None:
    sql.execute("ANALYZE transfer_staged")  # Or Postgres plans for a table that is empty.
    with jobs.step(job) as result:
        sql.allow_pauses()
        sql.execute(_DUPLICATES, job=job.id)
        if edits := dict(sql.rows(_EDITS, job=job.id)):
            sql.execute(_REDIRECT, job=job.id, keys=list(edits), latest=list(edits.values()))
        sql.execute(_OUT_OF_RANGE, job=job.id, **_span(job.since, job.until))
        _skip_known(job)
        if sql.column(_ANY_TOO_EARLY, job=job.id) != [0]:
            _put_replies_after_parents(job)
        if settings.ACTION_LIMITS and job.file and not job.dry_run:
            _charge_recent_tweets(job)
        contacts.skip_existing(job)
        preferences.skip_existing(job)
        for kind, reason, count, keys in sql.rows(_SKIPPED, job=job.id, examples=report.EXAMPLES):
            result.skip(Kind(kind), Reason(reason), keys, count)
        _warn(job, source, result)
        job.phase, job.done = Phase.IMPORTING, 0
        job.total = Staged.objects.filter(job_id=job.id, skip="").count()


def _span(since: date | None, until: date | None) -> dict[str, int]:
    """Whole days, in UTC."""
    return {
        "first": to_unix_ms(datetime.combine(since, time(), UTC)) if since else 0,
        "last": to_unix_ms(datetime.combine(until, time(), UTC)) + _DAY_MS - 1 if until else TOP,
    }


def _skip_known(job: Import) -> None:
    staged = sql.rows(_KEYS, job=job.id)
    for at in range(0, len(staged), _KEYS_A_QUERY):
        keys = dict(staged[at : at + _KEYS_A_QUERY])
        known = origins.find(job.user_id, list(keys.values()))
        for reason, is_live in ((Reason.ALREADY_HERE, True), (Reason.DELETED_HERE, False)):
            ids = [i for i, key in keys.items() if key in known and known[key].is_live == is_live]
            Staged.objects.filter(id__in=ids).update(skip=reason)


def _put_replies_after_parents(job: Import) -> None:
    """An edit is dated after the replies to its first version, and a file's dates may be wrong."""
    parents: dict[int, int] = {}
    places: dict[int, tuple[int, int, int]] = {}
    for reply, ms, rank, parent, parent_ms, parent_rank in sql.rows(_REPLIES, job=job.id):
        parents[reply] = parent
        places[reply], places[parent] = (ms, rank, 0), (parent_ms, parent_rank, 0)
    moved = []
    while parents:
        # Walk up to a tweet that is placed already. Popping each one ends a cycle of replies.
        chain = [parents.popitem()]
        while (parent := chain[-1][1]) in parents:
            chain.append((parent, parents.pop(parent)))
        for reply, parent in reversed(chain):
            if (places[reply], reply) < (places[parent], parent):
                ms, rank, depth = places[parent]
                places[reply] = ms, rank, depth + 1
                moved.append(reply)
    times, ranks, depths = ([places[reply][at] for reply in moved] for at in range(3))
    sql.execute(_MOVE, ids=moved, ms=times, ranks=ranks, depths=depths)


def _charge_recent_tweets(job: Import) -> None:
    """Tweets from the last day count towards the limit on posts, since they top searches too.

    Those left out are the last in order, so no reply comes without its parent.
    """
    since_ms = to_unix_ms(job.created_at) - _DAY_MS
    recent = staging.waiting(job, Kind.TWEETS).filter(sort_ms__gt=since_ms)
    limit = POSTING.of(viewer_of(job.user_id))
    ids = recent.values_list("id", flat=True)[: limit.limit]
    paid = list(takewhile(lambda _: not limit.spend(job.user_id).exceeded, ids))
    recent.exclude(id__in=paid).update(skip=Reason.POSTING_LIMIT)


def _warn(job: Import, source: Source, result: Report) -> None:
    if source.format == "x":
        span = _span(*CIRCLES).values()
        if count := staging.waiting(job, Kind.TWEETS).filter(sort_ms__range=span).count():
            result.warnings.append(
                "Newer archives do not mark Circle tweets, which were private. This one has"
                f" {count:,} tweets from {CIRCLES[0]} to {CIRCLES[1]}, when Circles existed."
                " If you used yours, leave those dates out with `since` and `until`."
            )
    if source.profile and source.profile.protected:
        result.warnings.append("The exported account is protected, so this one becomes protected.")
    if source.format == "mastodon" and not source.profile and not job.user.protected:
        result.warnings.append(
            "Without actor.json, nothing says whether you approved your followers. Anyone can"
            " follow this account and read its followers-only tweets, unless you protect it."
        )
