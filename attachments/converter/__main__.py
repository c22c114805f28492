"""python -m attachments.converter TASK FORMAT"""

import contextlib
import os
import resource
import sys
import threading
import traceback
from pathlib import Path

import msgspec

from attachments.converter import (
    DISK_FULL,
    OUTCOME,
    Blurhashes,
    Converted,
    Refusal,
    Refused,
    TooLarge,
)
from core import disk

_CEILINGS = {resource.RLIMIT_DATA: 4 * 2**30, resource.RLIMIT_FSIZE: 2**30, resource.RLIMIT_CORE: 0}


def main(task: str, source_format: str) -> None:
    _confine()
    outcome: Converted | Blurhashes | Refusal
    try:
        outcome = _convert(task, source_format)
    except Refused as refusal:
        outcome = Refusal(str(refusal), isinstance(refusal, TooLarge))
    except MemoryError:
        outcome = Refusal("The file needs too much memory to decode.", is_too_large=True)
    except Exception as error:  # Decoders raise nearly anything at a damaged file.
        if _is_our_fault(error):
            raise
        traceback.print_exc()
        outcome = Refusal("The file is damaged or incomplete, and could not be decoded.")
    Path(OUTCOME).write_bytes(msgspec.json.encode(outcome))


def _convert(task: str, source_format: str) -> Converted | Blurhashes:
    if task == "blurhash":
        from attachments.converter import blurring

        return blurring.of_previews(Path())
    if task == "image":
        from attachments.converter import images

        return images.convert(Path(), source_format)
    from attachments.converter import video

    return (video.probe if task == "probe" else video.transcode)(Path(), source_format)


def _is_our_fault(error: Exception) -> bool:
    return isinstance(error, ImportError) or disk.is_full(error)


def _confine() -> None:
    os.nice(10)  # Lower priority than requests.
    for kind, ceiling in _CEILINGS.items():
        with contextlib.suppress(ValueError, OSError):  # It is lower already, or not supported.
            resource.setrlimit(kind, (ceiling, ceiling))
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    os.read(0, 1)  # Nothing is ever sent: this returns when the parent's end closes.
    os._exit(1)


if __name__ == "__main__":
    try:
        main(*sys.argv[1:])
    except OSError as error:
        if disk.is_full(error):
            sys.exit(DISK_FULL)
        raise
