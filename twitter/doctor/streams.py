"""Whether this host's stream process answers, keeps up, and has room."""

import contextlib
from collections.abc import Iterator

from django.conf import settings

from api.streams import address, stats
from twitter.doctor.findings import Finding, advise, require
from twitter.stack.folder import DataFolder

MOST_LAG_SECONDS = 10


def process() -> Iterator[Finding]:
    folder = DataFolder(settings.DATA_DIR)
    if not (folder.running() or (folder.path / address.LINK.parent).exists()):
        return  # Started in another way, with or without streams.
    with contextlib.chdir(folder.path):  # The socket's full path may be too long.
        found = stats.read()
    if found is None:
        yield Finding(
            "warn",
            "No stream process answers here, so apps get no live updates from this host",
            "Stop `twite up` and start it again, which needs nginx; or run `twite stream`.",
        )
        return
    yield advise(
        found.open <= 0.9 * found.most,
        f"{found.open:,} of {found.most:,} streams are open",
        "Add a host. If the limit is under 12,000, allow Twite more open files.",
    )
    yield require(
        found.lag_seconds <= MOST_LAG_SECONDS,
        f"The streams are {found.lag_seconds:.1f} s behind",
        "See the stream log. The process is short of CPU, or cannot reach Postgres.",
    )
