"""The size of the server, for apps to display. Exact while it is small, and never slow."""

from core import sql

EXACT_UP_TO = 20_000

_COUNT = "SELECT count(*) FROM (SELECT FROM {table} WHERE {counted} LIMIT %(most)s) some_rows"
_ESTIMATE = "SELECT reltuples::bigint FROM pg_class WHERE oid = %(table)s::regclass"
_RECENT_AUTHORS = """
    SELECT count(DISTINCT author_id) FROM (
        SELECT author_id, created_at FROM tweets_tweet ORDER BY id DESC LIMIT %(most)s
    ) newest WHERE created_at > now() - interval '30 days'
"""


def accounts() -> int:
    return _count("accounts_user", "is_active")


def tweets() -> int:
    return _count("tweets_tweet", "deleted_at IS NULL")


def active_accounts() -> int:
    """Those who have posted this month. On a busy server, a lower bound."""
    return int(sql.column(_RECENT_AUTHORS, most=EXACT_UP_TO)[0])


def _count(table: str, counted: str) -> int:
    (count,) = sql.column(_COUNT.format(table=table, counted=counted), most=EXACT_UP_TO)
    return int(count if count < EXACT_UP_TO else max(count, *sql.column(_ESTIMATE, table=table)))
