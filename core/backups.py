"""How this host's last backup went, for the metrics and the doctor.

It is kept as empty files in the data folder, which need neither Postgres nor a free block.
"""

import fcntl
import logging
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.conf import settings

from core import disk

log = logging.getLogger(__name__)


@contextmanager
def recorded() -> Iterator[None]:
    """The backup inside has failed unless it reaches its end, so a killed one counts too."""
    with ExitStack() as held:
        with _only_warning():
            settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
            _create(_unfinished())
            fcntl.flock(held.enter_context(_unfinished().open("rb")), fcntl.LOCK_EX)
        yield
        with _only_warning():
            _create(_done())
            _unfinished().unlink(missing_ok=True)


def last_success() -> float:
    """In seconds since 1970, or 0 if there has been none."""
    try:
        return _done().stat().st_mtime
    except OSError:
        return 0


def has_failed() -> bool:
    try:
        return not disk.is_locked(_unfinished())
    except OSError:
        return False


@contextmanager
def _only_warning() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        log.warning("Cannot record this backup for the metrics: %s", error)


def _create(path: Path) -> None:
    path.unlink(missing_ok=True)  # It may be root's.
    path.touch()


def _unfinished() -> Path:
    return settings.DATA_DIR / "backup.unfinished"


def _done() -> Path:
    return settings.DATA_DIR / "backup.done"
