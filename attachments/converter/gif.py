"""Copying a GIF block by block, because encoding it again would cost colours and size."""

_EXTENSION, _IMAGE, _TRAILER = b"!", b",", b";"
_FRAME_TIMING = b"!\xf9\x04"
_LOOPING = b"!\xff\x0bNETSCAPE2.0\x03\x01"


def without_metadata(data: bytes) -> bytes:
    """Keeps frames, their timing and the loop count. Comments, XMP and trailing data go."""
    at = 13 + _palette_size(data[10])
    kept = [data[:at]]
    while (kind := data[at : at + 1]) not in (_TRAILER, b""):
        start = at
        if kind == _IMAGE:
            at = _after_sub_blocks(data, at + 11 + _palette_size(data[at + 9]))
            kept.append(data[start:at])
        elif kind == _EXTENSION:
            at = _after_sub_blocks(data, at + 2)
            for prefix, values in ((_FRAME_TIMING, 4), (_LOOPING, 2)):
                if data.startswith(prefix, start):
                    kept.append(data[start : start + len(prefix) + values] + b"\0")
        else:  # Padding, which some encoders leave between blocks.
            at += 1
    return b"".join([*kept, _TRAILER])


def _palette_size(flags: int) -> int:
    return 3 * 2 ** ((flags & 7) + 1) if flags & 0x80 else 0


def _after_sub_blocks(data: bytes, at: int) -> int:
    while at < len(data) and data[at]:
        at += data[at] + 1
    return at + 1
