"""Checks that the files which the database names are there, and are backed up."""

import time
from collections.abc import Iterator

from django.core.files.storage import FileSystemStorage, default_storage

from attachments import files
from core import backups, sql
from twitter import storages
from twitter.doctor.findings import Finding, advise, require

# A bucket takes a request for each file.
NEWEST_IN_A_BUCKET = 200
MOST_NAMED = 10
OVERDUE_HOURS = 26


def stored(*, everything: bool = False) -> Iterator[Finding]:
    is_cheap = isinstance(default_storage, FileSystemStorage)
    most = None if everything or is_cheap else NEWEST_IN_A_BUCKET
    names = sql.column(f"{storages.NEEDED} ORDER BY id DESC LIMIT %(most)s", most=most)
    lost = [name for name in names if _is_lost(name)]
    if lost:  # Again, because a file may have been removed with its row meanwhile.
        lost = sql.column(f"{storages.NEEDED} WHERE name = ANY(%(lost)s) ORDER BY name", lost=lost)
    text = f"Missing or empty files: {len(lost):,} of {len(names):,} checked"
    yield require(
        not lost,
        f"{text}, such as {', '.join(lost[:MOST_NAMED])}" if lost else text,
        "Copy each from files/default/ in a backup, or delete what shows it.",
    )


def backup() -> Iterator[Finding]:
    """Says nothing on a host that makes no backups."""
    if backups.has_failed():
        yield Finding("warn", "The last backup did not finish", "Run `twite backup` to see why.")
    if made_at := backups.last_success():
        hours = (time.time() - made_at) / 3600
        yield advise(
            hours <= OVERDUE_HOURS,
            f"The last good backup is {hours:,.0f} hours old",
            "Run `twite backup`, and see that its timer is enabled.",
        )


def _is_lost(name: str) -> bool:
    try:
        files.size(name)
    except FileNotFoundError:
        return True
    return False
