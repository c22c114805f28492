"""Running the converter in a process of its own, where a bad file can only end that process."""

import logging
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec

from attachments.converter import DISK_FULL, OUTCOME, Blurhashes, Converted, Refusal, Task
from core import cores, disk

log = logging.getLogger(__name__)

_ROOT = Path(__file__).resolve().parents[1]
# The rest of the environment holds the servers' passwords.
_INHERITED = ("PATH", "LD_LIBRARY_PATH", "PYTHONHOME", "HOME")
_CRASHES = (signal.SIGSEGV, signal.SIGBUS, signal.SIGABRT, signal.SIGFPE, signal.SIGILL)
_SCRATCH = "twite-media-"
_STALE_SECONDS = 3600
_decode = msgspec.json.Decoder(Converted | Blurhashes | Refusal).decode


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with tempfile.TemporaryDirectory(prefix=_SCRATCH, dir=disk.temp_folder()) as folder:
        yield Path(folder)


def remove_stale_scratch() -> None:
    """What killed processes left behind."""
    for folder in Path(tempfile.gettempdir()).glob(f"{_SCRATCH}*"):
        with suppress(OSError):
            if time.time() - folder.stat().st_mtime > _STALE_SECONDS:
                shutil.rmtree(folder)


def run(task: Task, source_format: str, folder: Path, *, seconds: float) -> Converted | Refusal:
    """A `Refusal` is the file's fault. Anything else that goes wrong is raised."""
    outcome = _run(task, source_format, folder, seconds)
    assert not isinstance(outcome, Blurhashes)
    return outcome


def blurhashes(folder: Path, *, seconds: float) -> dict[str, str]:
    """Of the pictures in the folder's `PREVIEWS`, by file name."""
    outcome = _run("blurhash", "preview", folder, seconds)
    return outcome.by_name if isinstance(outcome, Blurhashes) else {}


def _run(
    task: Task, source_format: str, folder: Path, seconds: float
) -> Converted | Blurhashes | Refusal:
    environment = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    paths = filter(None, [str(_ROOT), os.environ.get("PYTHONPATH")])
    stderr = folder / "stderr"
    with (
        stderr.open("wb") as errors,
        subprocess.Popen(
            [sys.executable, "-P", "-m", "attachments.converter", task, source_format],
            cwd=folder,
            env=environment | {"PYTHONPATH": os.pathsep.join(paths)},
            stdin=subprocess.PIPE,
            stdout=errors,
            stderr=errors,
            start_new_session=True,
        ) as child,
    ):
        try:
            cores.release(child.pid)
            status = child.wait(seconds)
        except subprocess.TimeoutExpired:
            return Refusal(f"The file took over {seconds:g} seconds to convert.", is_too_large=True)
        finally:
            child.kill()
    if status == DISK_FULL:
        raise disk.full()
    output = stderr.read_text(errors="replace")[-2000:]
    if -status in _CRASHES:
        log.warning("A %s file crashed the converter: %s", source_format, output)
        return Refusal("The file could not be decoded.")
    if status:
        raise RuntimeError(f"The converter exited with {status}: {output}")
    outcome: Converted | Blurhashes | Refusal = _decode((folder / OUTCOME).read_bytes())
    if isinstance(outcome, Refusal):
        disk.require_room(folder)  # Not every encoder says that a write failed for lack of room.
    if isinstance(outcome, Refusal) and output:
        log.warning("Refused a %s file: %s", source_format, output.splitlines()[-1])
    return outcome
