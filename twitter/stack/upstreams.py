"""The web processes' sockets. nginx reaches them through a link, which a new server takes over.

Paths are relative to the data folder, because a socket's full path may be too long for the kernel.
"""

import os
import shutil
from contextlib import suppress
from pathlib import Path

FOLDER = Path("proxy")
LINK = FOLDER / "web"
# nginx.conf's `keepalive_time` and `keepalive_timeout`, and a second to spare.
CONNECTIONS_END_SECONDS = 3


def socket_name(place: int) -> str:
    return f"{place}.sock"


def folder_of(pid: int) -> Path:
    return FOLDER / f"web-{pid}"


def holder(data_dir: Path = Path()) -> int | None:
    """The pid of the web server that nginx sends requests to, unless it has ended."""
    with suppress(FileNotFoundError):
        return _living_owner((data_dir / LINK).readlink())
    return None


def make_folder(pid: int) -> Path:
    """Also clear away the folders of servers that were killed."""
    for folder in FOLDER.glob("web-*"):
        if _living_owner(folder) in (None, pid):
            shutil.rmtree(folder, ignore_errors=True)
    FOLDER.mkdir(mode=0o700, exist_ok=True)
    folder_of(pid).mkdir(mode=0o700)
    return folder_of(pid)


def take_over(pid: int) -> None:
    draft = folder_of(pid) / "link"
    draft.symlink_to(folder_of(pid).name)
    draft.replace(LINK)


def _living_owner(folder: Path) -> int | None:
    pid = int(folder.name.removeprefix("web-"))
    try:
        os.kill(pid, 0)
    except OSError:
        return None
    return pid
