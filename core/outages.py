"""What an outage is. The APIs, the pages, the admin and the workers all ask here."""

import logging

from django.conf import settings
from django.db import InterfaceError, OperationalError

from core import disk
from core.errors import Code, Problem, TransientError, Unavailable, unavailable

log = logging.getLogger(__name__)

_TIMED_OUT = "57014"
_DISK_FULL = "53100"
_READ_ONLY = "25006"
# SQLSTATEs that Django calls operational, but that blame the statement: too big, or too slow.
_OWN_FAULT = ("54", _TIMED_OUT)
# And those that it does not: the server has become a standby, or ended a transaction that idled.
_ALSO_OUTAGES = (_READ_ONLY, "25P03")


class Outage(Unavailable):
    """An optional engine, such as OpenSearch or S3, cannot do its part."""

    def __init__(self, what: str) -> None:
        super().__init__(Code.UNAVAILABLE, f"{what} is unavailable just now.", retry_after=1)


def is_outage(error: BaseException) -> bool:
    """Should the same work succeed later? A request then gets 503, and a job waits its turn."""
    state = _sqlstate(error)
    if isinstance(error, TransientError) or state in _ALSO_OUTAGES or disk.is_full(error):
        return True
    return isinstance(error, OperationalError | InterfaceError) and not state.startswith(_OWN_FAULT)


def as_problem(error: Exception) -> Problem:
    """What to tell a caller. An error that is our own fault is raised again, to be logged."""
    if isinstance(error, Problem):
        return error
    if isinstance(error, TransientError):
        return unavailable(str(error))
    if disk.is_full(error) or _sqlstate(error) == _DISK_FULL:
        log.warning("A disk is full: %s", error)
        return unavailable("The server has no room to store this. Try again later.")
    if is_outage(error) or _sqlstate(error) == _TIMED_OUT:
        if not (settings.IS_SECOND_REGION and _sqlstate(error) == _READ_ONLY):  # It is passed on.
            log.warning("Postgres is unavailable: %s", error)
        return unavailable("The database is unavailable. Try again shortly.")
    raise error


def check_room_for(method: str | None) -> None:
    """Refuse a request that adds rows before they fill the disk of the stack's own Postgres.

    With no room for its WAL, Postgres would stop answering reads too.
    """
    if method in ("POST", "PUT", "PATCH") and settings.OWN_POSTGRES_DIR.exists():
        disk.require_room(settings.OWN_POSTGRES_DIR, keep=disk.FOR_ROWS)


def check_room_for_bulk() -> None:
    """The same for work that adds many rows. It stops sooner, so that people can still post."""
    if settings.OWN_POSTGRES_DIR.exists():
        disk.require_room(settings.OWN_POSTGRES_DIR)


def _sqlstate(error: BaseException) -> str:
    return getattr(error.__cause__, "sqlstate", None) or ""
