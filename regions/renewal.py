"""Asking the first region's Postgres for the lease. This is all that is sent to it from here.

Each request is one message, so a link that is cut leaves no transaction open. Its outcome is read
from the replica, which thereby proves that it has every earlier commit.
"""

import contextlib
import logging
from collections.abc import Collection
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import asdict, dataclass

from django.conf import settings
from django.db import Error as DatabaseError
from django.db import connection

from core import releases, shards, sql
from core.cache import generation
from core.errors import Problem, unavailable
from outbox import progress

log = logging.getLogger(__name__)

# It must start from the row as it now is, so one that was delayed, or comes from a replica that
# lags, changes nothing. Another cache has to wait for the lease to end. Another follower waits a
# little longer, as the holder may be catching up on renewals of no length.
_RENEW = f"""
    WITH asked AS (
        SELECT concat_ws(' ', %(basis)s, (SELECT resets FROM core_generations)) AS basis
        WHERE core_check_in({releases.CURRENT})
            AND set_config('synchronous_commit', 'local', true) = 'local'
    ), renewed AS (
        UPDATE outbox_region region
        SET holder = %(holder)s, basis = asked.basis, lease_end = %(lease_end)s,
            generation = CASE WHEN (region.basis, generation) = (asked.basis, %(generation)s)
                THEN generation ELSE %(fresh)s END,
            expires_at = greatest(expires_at, clock_timestamp() + interval '1 s' * %(seconds)s),
            committed_until = ({progress.OLDEST_WRITER})
        FROM asked
        WHERE name = %(name)s AND lease_end = %(last_end)s AND (
            (holder, region.basis, generation) = (%(holder)s, asked.basis, %(generation)s)
            OR expires_at < clock_timestamp() - interval '0.6 seconds' * (holder <> %(holder)s)::int
        )
        RETURNING generation = %(fresh)s AS is_new
    ), cleared AS (
        DELETE FROM outbox_regionjob WHERE region = %(name)s AND (SELECT is_new FROM renewed)
    )
    DELETE FROM outbox_regionjob
    WHERE id = ANY(%(done)s::bigint[]) AND (SELECT NOT is_new FROM renewed)
"""
_IS_ENROLLED = "SELECT FROM outbox_region WHERE name = %(name)s"
# The lock waits for the writes that have made their jobs without one for us.
_ENROL = """
    SET LOCAL lock_timeout = '200ms';
    LOCK outbox_job IN SHARE MODE;
    INSERT INTO outbox_region (name) VALUES (%(name)s) ON CONFLICT DO NOTHING
"""


@dataclass(frozen=True, slots=True)
class Renewal:
    """`outbox.models.Region` describes the fields."""

    holder: str
    basis: str
    generation: str  # Empty to ask for a new one.
    last_end: int
    lease_end: int
    seconds: float
    done: Collection[int]  # The jobs that have reached that generation.


class Link:
    """A thread whose connection leads to the first region, so that the follower never waits."""

    def __init__(self) -> None:
        self._thread = ThreadPoolExecutor(1, "link", initializer=_point_at_first_region)
        self._sent: Future[None] | None = None
        self._is_failing = False

    def is_free(self) -> bool:
        if self._sent and self._sent.done():
            sent, self._sent = self._sent, None
            self._note(sent)
        return self._sent is None

    def renew(self, renewal: Renewal) -> None:
        self._sent = self._thread.submit(_renew, renewal)

    def enrol(self) -> None:
        self._sent = self._thread.submit(_enrol)

    def close(self) -> None:
        self._thread.submit(_disconnect)
        self._thread.shutdown()

    def _note(self, sent: Future[None]) -> None:
        try:
            sent.result()
        except (DatabaseError, Problem) as error:
            if not self._is_failing:
                log.warning("The first region gives no lease: %s", error)
            self._is_failing = True
            self._thread.submit(_disconnect)
        else:
            if self._is_failing:
                log.warning("The first region answers again")
            self._is_failing = False


def _point_at_first_region() -> None:
    own = sql.database()  # This thread's, and not yet open.
    own.settings_dict = {**own.settings_dict, **settings.REGION_PRIMARY_DATABASE}


def _renew(renewal: Renewal) -> None:
    sql.execute(_RENEW, name=settings.REGION, fresh=generation.new_name(), **asdict(renewal))


def _enrol() -> None:
    if not sql.rows(_IS_ENROLLED, name=settings.REGION):
        if shards.are_on():
            raise unavailable("Its tweets are sharded, and regions need plain Postgres.")
        releases.require(2)  # Release 1 makes no jobs for regions.
        sql.execute(_ENROL, name=settings.REGION)


def _disconnect() -> None:
    with contextlib.suppress(DatabaseError):
        connection.close()
