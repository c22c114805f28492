"""From a decoded picture to the one that is stored: upright, in sRGB, and of a bounded area."""

import math
from collections.abc import Callable

from PIL import Image

from attachments.converter.viewing import View

MAX_AREA = 4096 * 4096

Region = tuple[int, int, int, int]

_STRIP_PIXELS = 2**20


def plain(size: tuple[int, int], read: Callable[[Region], Image.Image], view: View) -> Image.Image:
    """Only the pixels, as RGB, or as RGBA if any is transparent. `read` gives a part of them."""
    image = _shrunk(view.crop or (0, 0, *size), read)
    alpha = image.getchannel("A") if image.mode.endswith("A") else None
    picture = view.space.to_srgb(image.convert(image.mode.removesuffix("A")) if alpha else image)
    if alpha and alpha.getextrema() != (255, 255):
        picture.putalpha(alpha)
    picture.info = {}
    return picture if view.turn is None else picture.transpose(view.turn)


def fitted(width: int, height: int) -> tuple[int, int]:
    """By area, not by the longer side, so that a long screenshot stays readable."""
    shrink = min(1, math.sqrt(MAX_AREA / (width * height)))
    return max(1, int(width * shrink)), max(1, int(height * shrink))


def _shrunk(region: Region, read: Callable[[Region], Image.Image]) -> Image.Image:
    """A strip at a time, so that a huge picture is never copied whole."""
    left, top, right, bottom = region
    width, height = right - left, bottom - top
    size = fitted(width, height)
    factor = width // size[0] if size[0] > 1 else 1
    rows = factor * max(1, _STRIP_PIXELS // (width * factor))
    reduced = None
    for y in range(top, bottom, rows):
        strip = _in_8_bits(read((left, y, right, min(bottom, y + rows)))).reduce(factor)
        reduced = reduced or Image.new(strip.mode, (strip.width, math.ceil(height / factor)))
        reduced.paste(strip, (0, (y - top) // factor))
    assert reduced
    if size == (width, height):
        return reduced
    return reduced.resize(size, Image.Resampling.LANCZOS, (0, 0, width / factor, height / factor))


def _in_8_bits(image: Image.Image) -> Image.Image:
    """As L, LA, RGB, RGBA or CMYK."""
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip.
        clear = image.info.pop("transparency", None)
        wide = image.convert("I")
        grey = wide.point(lambda value: value / 257 + 0.5).convert("L")
        if clear is not None:
            grey.putalpha(wide.point([255] * clear + [0] + [255] * (65535 - clear), "L"))
        return grey
    is_grey = image.mode in ("1", "L", "LA", "La")
    if image.has_transparency_data:
        return image.convert("LA" if is_grey else "RGBA")
    if image.mode in ("L", "RGB", "CMYK"):
        return image
    return image.convert("L" if is_grey else "RGB")
