"""Copying a JPEG segment by segment, because encoding it again would cost quality."""

import re

_START, _END = b"\xff\xd8", b"\xff\xd9"
_JFIF = b"\xff\xe0\x00\x10JFIF\x00\x01\x01\x00\x00\x01\x00\x01\x00\x00"
_SCAN = 0xDA
# Baseline and progressive frames, Huffman and quantization tables, the restart interval, scans.
_KEPT = {0xC0, 0xC1, 0xC2, 0xC4, 0xDB, 0xDD, _SCAN}
_METADATA = {*range(0xE0, 0xF0), 0xFE}
# Not a stuffed zero, a restart marker or padding.
_MARKER = re.compile(rb"\xff[^\x00\xd0-\xd7\xff]")


def without_metadata(data: bytes) -> bytes | None:
    """Only the first picture's tables and scans. None if some browser could not show them."""
    kept = [_START, _JFIF]
    marker = _MARKER.search(data, len(_START))
    while marker and marker[0] != _END:
        kind, start = marker[0][1], marker.start()
        end = start + 2 + max(2, int.from_bytes(data[start + 2 : start + 4]))
        marker = _MARKER.search(data, end)
        if kind in _KEPT:
            kept.append(data[start : marker.start() if marker and kind == _SCAN else end])
        elif kind not in _METADATA:
            return None
    return b"".join([*kept, _END]) if marker else None
