"""Whether the running stack has its nginx."""

from collections.abc import Iterator

from twitter.doctor.findings import Finding, advise
from twitter.stack import locations, status
from twitter.stack.folder import DataFolder


def nginx() -> Iterator[Finding]:
    folder = DataFolder(locations.data_dir())
    if not folder.running():  # Started in another way, behind whatever the operator chose.
        return
    runs = status.pids(folder)["proxy"]
    yield advise(
        runs,
        "nginx has the public port" if runs else "No nginx runs, so slow clients can stall Twite",
        "Do a full restart: stop `twite up` and start it again, or `systemctl restart twite`. "
        "`twite restart` cannot add nginx.",
    )
