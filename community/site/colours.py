"""Shades of the accent colour that stay readable, by WCAG 2's contrast ratio."""

import colorsys
import functools
import re

Rgb = tuple[float, ...]  # Each from 0 to 1.

MIN_CONTRAST = 4.5  # Level AA, for text of any size.
_STEPS = 200
_HEX = re.compile(r"#?([0-9a-f]{3}|[0-9a-f]{6})")


def parse(typed: str) -> str | None:
    """As #rrggbb."""
    if match := _HEX.fullmatch(typed.strip().lower()):
        return "#" + (match[1] if len(match[1]) == 6 else "".join(c * 2 for c in match[1]))
    return None


def contrast(one: str, other: str) -> float:
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


@functools.lru_cache(maxsize=16)
def shade_for(background: str, colour: str, ratio: float = MIN_CONTRAST) -> str:
    """The colour, made only as much darker or lighter as it needs on this background."""
    hue, lightness, saturation = colorsys.rgb_to_hls(*_rgb(colour))
    end = int(ink_on(background) == "#ffffff")
    shades = (
        _hex(colorsys.hls_to_rgb(hue, lightness + (end - lightness) * step / _STEPS, saturation))
        for step in range(_STEPS + 1)
    )
    return next(shade for shade in shades if contrast(shade, background) >= ratio)


def ink_on(background: str) -> str:
    """White or black. The better of the two has a ratio of over 4.5 on any background."""
    return max("#ffffff", "#000000", key=lambda ink: contrast(background, ink))


def _luminance(colour: str) -> float:
    red, green, blue = (
        part / 12.92 if part <= 0.04045 else ((part + 0.055) / 1.055) ** 2.4
        for part in _rgb(colour)
    )
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)


def _rgb(colour: str) -> Rgb:
    return tuple(part / 255 for part in bytes.fromhex(colour[1:]))


def _hex(rgb: Rgb) -> str:
    return "#" + bytes(round(part * 255) for part in rgb).hex()
