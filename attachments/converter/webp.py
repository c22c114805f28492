"""Copying an animated WebP chunk by chunk, because encoding it again would cost quality."""

import struct
from collections.abc import Iterator

_ALPHA_AND_ANIMATION = 0x12
_FRAME_HEADER_BYTES = 16


def without_metadata(data: bytes) -> bytes:
    """Keeps frames, their timing and the loop count. EXIF, XMP and unknown chunks go."""
    kept = [b"WEBP"]
    for kind, body in _chunks(data[12 : 8 + int.from_bytes(data[4:8], "little")]):
        if kind == b"VP8X":
            kept.append(_chunk(kind, bytes([body[0] & _ALPHA_AND_ANIMATION, 0, 0, 0]) + body[4:10]))
        elif kind == b"ANIM":
            kept.append(_chunk(kind, body[:6]))
        elif kind == b"ANMF":
            parts = _chunks(body[_FRAME_HEADER_BYTES:])
            picture = (_chunk(*part) for part in parts if part[0] in (b"ALPH", b"VP8 ", b"VP8L"))
            kept.append(_chunk(kind, body[:_FRAME_HEADER_BYTES] + b"".join(picture)))
    return _chunk(b"RIFF", b"".join(kept))


def _chunks(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    at = 0
    while at + 8 <= len(data):
        kind, size = struct.unpack_from("<4sI", data, at)
        yield kind, data[at + 8 : at + 8 + size]
        at += 8 + size + size % 2


def _chunk(kind: bytes, body: bytes) -> bytes:
    return struct.pack("<4sI", kind, len(body)) + body + bytes(len(body) % 2)
