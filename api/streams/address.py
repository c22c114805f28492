"""The stream process's socket. nginx reaches it through a link, which a new process takes over.

Paths are relative to the data folder, because a socket's full path may be too long for the kernel.
"""

from contextlib import suppress
from pathlib import Path

LINK = Path("proxy/stream.sock")


def path_of(pid: int) -> Path:
    return LINK.with_stem(f"stream-{pid}")


def is_held_by(pid: int, data_dir: Path) -> bool:
    with suppress(FileNotFoundError):
        return (data_dir / LINK).readlink().name == path_of(pid).name
    return False


def take_over(pid: int) -> None:
    """Connections to an earlier process stay open until it ends them."""
    own = path_of(pid)
    draft = own.with_suffix(".link")
    draft.unlink(missing_ok=True)
    draft.symlink_to(own.name)
    draft.replace(LINK)
    for earlier in set(LINK.parent.glob("stream-*.sock")) - {own}:
        earlier.unlink(missing_ok=True)
