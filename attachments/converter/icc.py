"""Writing an ICC profile (ICC.1, version 2) for a colour space that a file gives in other terms.

Pillow converts only between profiles, and can make none but sRGB's.
"""

import struct
from collections.abc import Callable, Sequence

# x and y of white, red, green and blue, in the order of PNG's cHRM.
Chromaticities = tuple[float, ...]
# From a stored value to linear light, both from 0 to 1.
Curve = Callable[[float], float]

_Vector = Sequence[float]
_D50 = (0.9642, 1.0, 0.8249)
_BRADFORD = ((0.8951, 0.2664, -0.1614), (-0.7502, 1.7135, 0.0367), (0.0389, -0.0685, 1.0296))
_HEADER_BYTES = 128
_CURVE_POINTS = 1021  # Every 8-bit value falls on one.


def profile(chromaticities: Chromaticities, curve: Curve) -> bytes:
    levels = (curve(point / (_CURVE_POINTS - 1)) for point in range(_CURVE_POINTS))
    table = struct.pack(
        f">4s4xI{_CURVE_POINTS}H2x",
        b"curv",
        _CURVE_POINTS,
        *(round(65535 * min(1, max(0, level))) for level in levels),
    )
    tags = {b"wtpt": b"XYZ \0\0\0\0" + _fixed(_D50)}
    for channel, colorant in zip((b"r", b"g", b"b"), _colorants(chromaticities), strict=True):
        tags[channel + b"XYZ"] = b"XYZ \0\0\0\0" + _fixed(colorant)
        tags[channel + b"TRC"] = table
    index, at = struct.pack(">I", len(tags)), _HEADER_BYTES + 4 + 12 * len(tags)
    for name, content in tags.items():
        index += struct.pack(">4sII", name, at, len(content))
        at += len(content)
    header = struct.pack(">I4xI12s12x4s28x", at, 0x02400000, b"mntrRGB XYZ ", b"acsp")
    return (header + _fixed(_D50)).ljust(_HEADER_BYTES, b"\0") + index + b"".join(tags.values())


def _colorants(chromaticities: Chromaticities) -> list[_Vector]:
    """Full red, green and blue in XYZ, adapted to the D50 white that profiles use."""
    points = zip(chromaticities[::2], chromaticities[1::2], strict=True)
    white, *primaries = ((x, y, 1 - x - y) for x, y in points)
    white_cones = _times(_BRADFORD, [part / white[1] for part in white])
    gains = [to / was for to, was in zip(_times(_BRADFORD, _D50), white_cones, strict=True)]
    adapted = []
    for primary in primaries:
        cones = zip(gains, _times(_BRADFORD, primary), strict=True)
        adapted.append(_solve(_BRADFORD, [gain * cone for gain, cone in cones]))
    shares = _solve(list(zip(*adapted, strict=True)), _D50)
    return [[share * part for part in each] for share, each in zip(shares, adapted, strict=True)]


def _times(rows: Sequence[_Vector], vector: _Vector) -> _Vector:
    return [sum(a * b for a, b in zip(row, vector, strict=True)) for row in rows]


def _solve(rows: Sequence[_Vector], result: _Vector) -> _Vector:
    """The vector that `rows` turns into `result`, by Cramer's rule."""
    columns: list[_Vector] = list(zip(*rows, strict=True))
    whole = _determinant(columns)
    return [_determinant([*columns[:n], result, *columns[n + 1 :]]) / whole for n in range(3)]


def _determinant(rows: Sequence[_Vector]) -> float:
    (a, b, c), (d, e, f), (g, h, i) = rows
    return a * (e * i - f * h) - b * (d * i - f * g) + c * (d * h - e * g)


def _fixed(numbers: _Vector) -> bytes:
    return struct.pack(">3i", *(round(number * 65536) for number in numbers))
