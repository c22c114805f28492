"""What HEIC and AVIF say in boxes (ISO/IEC 23008-12) that their decoders do not pass on."""

import struct
from collections.abc import Iterator
from typing import NamedTuple

from attachments.converter.colour import Cicp

# The bytes between these boxes' headers and their children.
_PREAMBLES = {b"meta": 4, b"iref": 4}


class Box(NamedTuple):
    kind: bytes
    body: memoryview


def cicp(data: memoryview) -> Cicp | None:
    for kind, body in _properties(data):
        if kind == b"colr" and bytes(body[:4]) == b"nclx":
            primaries, transfer, _, flags = struct.unpack_from(">3HB", body, 4)
            return Cicp(primaries, transfer, is_full_range=bool(flags & 0x80))
    return None


def crop(data: memoryview, size: tuple[int, int]) -> tuple[int, int, int, int] | None:
    """The clean aperture, which applies before any rotation. One that cannot be is ignored."""
    for kind, body in _properties(data):
        if kind == b"clap" and all((numbers := struct.unpack_from(">4IiIiI", body))[1::2]):
            width, height, right, down = (numbers[n] / numbers[n + 1] for n in (0, 2, 4, 6))
            left, top = int((size[0] - width) / 2 + right), int((size[1] - height) / 2 + down)
            box = left, top, left + round(width), top + round(height)
            if 0 <= left < box[2] <= size[0] and 0 <= top < box[3] <= size[1]:
                return box
    return None


def has_sequence(data: memoryview) -> bool:
    return any(
        bytes(body[8:12]) == b"pict" for body in _find(data, b"moov", b"trak", b"mdia", b"hdlr")
    )


def plays(data: memoryview) -> int:
    """How many times a sequence is shown, with 0 for ever."""
    for track in _find(data, b"moov", b"trak"):
        for header, edits in zip(
            _find(track, b"tkhd"), _find(track, b"edts", b"elst"), strict=False
        ):
            if not edits[3] & 1:  # The flag that repeats the edit list until the track ends.
                return 1
            whole = int.from_bytes(header[28:36] if header[0] else header[20:24])
            once = int.from_bytes(edits[8:16] if edits[0] else edits[8:12])
            times = -(-whole // once) if once else 0
            return times if times < 2**16 and whole != 2**32 - 1 else 0
    return 0


def _properties(data: memoryview) -> Iterator[Box]:
    """Those of the primary image. After them comes the colour of its first tile, for a grid."""
    for meta in _find(data, b"meta"):
        every = [box for each in _find(meta, b"iprp", b"ipco") for box in _children(each)]
        for pitm in _find(meta, b"pitm"):
            width = 4 if pitm[0] else 2
            primary = int.from_bytes(pitm[4 : 4 + width])
            yield from _associated(meta, every, primary)
            for body in _find(meta, b"iref", b"dimg"):
                if int.from_bytes(body[:width]) == primary:
                    tile = int.from_bytes(body[width + 2 : 2 * width + 2])
                    yield from (b for b in _associated(meta, every, tile) if b.kind == b"colr")


def _associated(meta: memoryview, every: list[Box], item: int) -> Iterator[Box]:
    for ipma in _find(meta, b"iprp", b"ipma"):
        id_bytes, index_bytes = (4 if ipma[0] else 2), (2 if ipma[3] & 1 else 1)
        at = 8
        while at + id_bytes < len(ipma):
            first = at + id_bytes + 1
            end = first + ipma[first - 1] * index_bytes
            if int.from_bytes(ipma[at : at + id_bytes]) == item:
                for entry in range(first, end, index_bytes):
                    # The top bit marks a property as essential.
                    index = int.from_bytes(ipma[entry : entry + index_bytes])
                    index %= 2 ** (8 * index_bytes - 1)
                    yield from every[index - 1 : index] if index else ()
            at = end


def _find(data: memoryview, kind: bytes, *below: bytes) -> Iterator[memoryview]:
    for box in _children(data):
        if box.kind == kind:
            body = box.body[_PREAMBLES.get(kind, 0) :]
            yield from _find(body, *below) if below else [body]


def _children(data: memoryview) -> Iterator[Box]:
    while len(data) >= 8:
        size, kind = struct.unpack_from(">I4s", data)
        start = 16 if size == 1 else 8
        size = int.from_bytes(data[8:16]) if size == 1 else size or len(data)
        if size < start:
            return
        yield Box(kind, data[start:size])
        data = data[size:]
