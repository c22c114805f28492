"""Blurhashes: the few colours that an app shows until a picture has loaded."""

import contextlib
from pathlib import Path

import blurhash
from PIL import Image

from attachments.converter import PREVIEWS, Blurhashes

_SIDE = 24  # Ample for four components each way, and the encoder is slow.


def of_picture(picture: Image.Image) -> str:
    small = picture.convert("RGBA").resize((_SIDE, _SIDE), Image.Resampling.BOX)
    flat = Image.alpha_composite(Image.new("RGBA", small.size, "white"), small)
    rows = [[flat.getpixel((x, y)) for x in range(_SIDE)] for y in range(_SIDE)]
    return str(blurhash.encode(rows, 4, 4))


def of_previews(folder: Path) -> Blurhashes:
    """A damaged preview is left out."""
    found = {}
    for path in (folder / PREVIEWS).iterdir():
        with (
            contextlib.suppress(OSError, SyntaxError),
            Image.open(path, formats=["JPEG", "PNG"]) as image,
        ):
            found[path.name] = of_picture(image)
    return Blurhashes(found)
