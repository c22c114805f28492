"""How long a label of a domain name is once encoded for DNS (RFC 3492).

The standard library's codec is quadratic, too slow for a text that is full of long labels.
"""

from bisect import bisect

_BASE, _T_MIN, _T_MAX, _SKEW = 36, 1, 26, 38
_FIRST_BIAS, _FIRST_DAMPING, _FIRST_CODE = 72, 700, 128


def encoded_length(label: str) -> int:
    """The length of the label itself if it is ASCII, otherwise of its `xn--` form."""
    if label.isascii():
        return len(label)
    placed = [position for position, char in enumerate(label) if char.isascii()]
    length = len("xn--") + (len(placed) + len("-") if placed else 0)

    # The other characters are inserted in code point order, each written as one number: its
    # distance from the insertion before it.
    bias, damping, last_code, last_index = _FIRST_BIAS, _FIRST_DAMPING, _FIRST_CODE, -1
    for position in sorted(range(len(label)), key=label.__getitem__)[len(placed) :]:
        code, index = ord(label[position]), bisect(placed, position)
        placed.insert(index, position)
        delta = (code - last_code) * len(placed) + index - last_index - 1
        length += _digits(delta, bias)
        bias = _next_bias(delta // damping, len(placed))
        damping, last_code, last_index = 2, code, index
    return length


def _digits(delta: int, bias: int) -> int:
    digits = 1
    while delta:
        threshold = min(max(_BASE * digits - bias, _T_MIN), _T_MAX)
        if delta < threshold:
            break
        delta = (delta - threshold) // (_BASE - threshold)
        digits += 1
    return digits


def _next_bias(delta: int, placed: int) -> int:
    delta += delta // placed
    bias = 0
    while delta > (_BASE - _T_MIN) * _T_MAX // 2:
        delta //= _BASE - _T_MIN
        bias += _BASE
    return bias + (_BASE - _T_MIN + 1) * delta // (delta + _SKEW)
