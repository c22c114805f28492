"""A job is leased while it waits in the broker, and for as long as a worker is alive and runs it.

One whose lease ends is taken for lost, and sent again.
"""

import contextlib
import threading
from collections.abc import Collection, Iterator

from django.db import Error as DatabaseError
from django.db import connection

from core import releases, sql
from outbox.subscriptions import QUEUES

SECONDS = 10
RENEW_SECONDS = 2.5

UNTIL = f"now() + interval '{SECONDS} seconds'"
_RENEW = f"""
    UPDATE outbox_job SET due_at = {UNTIL}, running_until = {UNTIL}
    WHERE id IN (
        SELECT id FROM outbox_job WHERE id = ANY(%(ids)s) AND running_until IS NOT NULL
        FOR UPDATE SKIP LOCKED
    )
"""
_AFTER_GRACE = f"now() + interval '{2 * RENEW_SECONDS} seconds'"
_GRACE = f"""
    UPDATE outbox_job SET due_at = {_AFTER_GRACE}, running_until = {_AFTER_GRACE}
    WHERE running_until IS NOT NULL AND parked_at IS NULL AND due_at < now() + interval '1 second'
"""
_SHORTEN = f"""
    UPDATE outbox_job SET due_at = now()
    WHERE queue = ANY(%(queues)s) AND parked_at IS NULL
        AND leased AND due_at > {UNTIL} + '5 seconds'
"""


@contextlib.contextmanager
def renewed(job_ids: Collection[int]) -> Iterator[None]:
    def renew() -> None:
        while not finished.wait(RENEW_SECONDS):
            # Rarely, so the connection is not worth keeping.
            with contextlib.suppress(DatabaseError), contextlib.closing(connection):
                sql.execute(_RENEW, ids=job_ids)

    finished = threading.Event()
    threading.Thread(target=renew, name="lease", daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def extend_after_outage() -> None:
    """Give workers time to renew their leases, before their jobs count as lost."""
    sql.execute(_GRACE)


def end_those_of_release_1() -> None:
    """A chore. Its workers renewed no leases, so it gave theirs up to six minutes."""
    if releases.oldest_running() >= 2:
        sql.execute(_SHORTEN, queues=[queue.name for queue in QUEUES])
