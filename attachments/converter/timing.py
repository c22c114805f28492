"""When a video starts and ends, and how evenly its frames come, read without decoding it."""

import itertools
import statistics
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer

_EBML_ID_BYTES = 4


@dataclass(frozen=True)
class Pace:
    # No frame, the last included, is held much longer than the others.
    is_steady: bool
    # An edit list hides some frames.
    is_trimmed: bool
    frames: int
    size: int


def span(container: InputContainer) -> tuple[float, float]:
    """When the recording starts, and how long it lasts."""
    start = (container.start_time or 0) / av.time_base
    if container.duration:
        declared = container.duration / av.time_base
        # Matroska declares when it ends, and MP4 how long it lasts.
        is_end = "matroska" in container.format.name and declared > start
        return start, declared - start if is_end else declared
    return start, max(map(end_of, container.demux()), default=start) - start


def pace(container: InputContainer, video: av.VideoStream, end: float) -> Pace:
    times, size, is_trimmed = [], 0, False
    for packet in container.demux(video):
        size += packet.size
        is_trimmed |= packet.is_discard
        if packet.pts is not None and not packet.is_discard:
            times.append(float(packet.pts * packet.time_base))
    gaps = [later - sooner for sooner, later in itertools.pairwise([*sorted(times), end])]
    is_steady = len(gaps) > 2 and max(gaps) < 3 * statistics.median_low(gaps)
    return Pace(is_steady, is_trimmed, len(times), size)


def end_of(packet: "av.Packet[Any]") -> float:
    if packet.pts is None or packet.time_base is None or packet.is_discard:
        return 0
    return float((packet.pts + (packet.duration or 0)) * packet.time_base)


def is_whole(path: Path, container: InputContainer, video: av.VideoStream) -> bool:
    """Whether the file has all the bytes that it declares. If so, a long last frame is meant."""
    size = path.stat().st_size
    if "matroska" not in container.format.name:
        return all(entry.pos + entry.size <= size for entry in video.index_entries)
    with path.open("rb") as file:
        for _ in ("header", "segment"):
            file.seek(_EBML_ID_BYTES, 1)
            first = file.read(1)
            more = 8 - int.from_bytes(first).bit_length()
            # A length of all ones stands for "unknown".
            length = int.from_bytes(first + file.read(more)) % 2 ** (7 * (more + 1))
            if file.tell() + length > size or length == 2 ** (7 * (more + 1)) - 1:
                return False
            file.seek(length, 1)
    return True
