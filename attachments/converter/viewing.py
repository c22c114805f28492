"""How a file asks to be shown: its colour space, its crop and which way is up."""

import contextlib
import struct
from dataclasses import dataclass, field
from pathlib import Path

from PIL import ExifTags, Image

from attachments.converter import boxes, colour
from attachments.converter.colour import Cicp, Space

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}
_PNG_SIGNATURE_BYTES = 8
_PNG_BIT_DEPTH_AT = 24


@dataclass(frozen=True)
class View:
    """The default shows the pixels as they are."""

    space: Space = field(default_factory=Space)
    crop: tuple[int, int, int, int] | None = None
    turn: Image.Transpose | None = None


def of(image: Image.Image, path: Path) -> View:
    space, crop = Space(image.info.get("icc_profile")), None
    if image.format == "PNG":
        space = _png_space(image, path)
    elif image.format in ("HEIF", "AVIF"):
        data = memoryview(path.read_bytes())
        cicp = boxes.cicp(data) or (None if space.profile else _bitstream_cicp(path))
        if cicp:
            # Beside HDR code points, a profile is only a stand-in for older viewers.
            profile = cicp.profile() if cicp.is_hdr or not space.profile else space.profile
            # libheif widens the range only on its way from YCbCr to RGB.
            is_raw = image.format == "HEIF" and not image.mode.startswith("RGB")
            space = Space(profile, is_narrow_range=is_raw and not cicp.is_full_range)
        if image.format == "AVIF":  # libheif crops by itself.
            crop = boxes.crop(data, image.size)
    return View(space, crop, _turn(image))


def _turn(image: Image.Image) -> Image.Transpose | None:
    if image.format == "PNG":
        image.load()  # EXIF may follow the pixels, and a fault in those must not be ignored.
    with contextlib.suppress(Exception):  # Damaged EXIF raises nearly anything.
        return _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
    return None


def _png_space(image: Image.Image, path: Path) -> Space:
    """In the order of precedence that the PNG specification gives."""
    if cicp := _png_cicp(path):
        return Space(cicp.profile(), is_narrow_range=not cicp.is_full_range)
    if image.info.get("icc_profile") or "srgb" in image.info:
        return Space(image.info.get("icc_profile"))
    return colour.of_gamma(image.info.get("gamma"), image.info.get("chromaticity"))


def _png_cicp(path: Path) -> Cicp | None:
    with path.open("rb") as file:
        file.seek(_PNG_SIGNATURE_BYTES)
        while True:
            size, kind = struct.unpack(">I4s", file.read(8))
            if kind in (b"IDAT", b"fdAT"):
                return None
            if kind == b"cICP" and size == 4:
                primaries, transfer, _, is_full_range = file.read(4)
                return Cicp(primaries, transfer, bool(is_full_range))
            file.seek(size + 4, 1)


def transparent_colour(image: Image.Image, path: Path) -> object:
    """A PNG's tRNS, which Pillow leaves at the file's bit depth while it scales pixels to 8."""
    found = image.info.get("transparency")
    if image.format != "PNG" or found is None or image.mode not in ("L", "RGB"):
        return found
    with path.open("rb") as file:
        depth = file.read(_PNG_BIT_DEPTH_AT + 1)[-1]
    if image.mode == "RGB":
        return tuple(part >> (depth - 8) for part in found)
    return found * 255 // (2**depth - 1) if found < 2**depth else found


def _bitstream_cicp(path: Path) -> Cicp | None:
    """With no `colr` box, the HEVC or AV1 stream's own header counts."""
    import av

    from attachments.converter import demuxing

    with contextlib.suppress(av.FFmpegError), demuxing.opened(path, "mov") as container:
        for stream in container.streams.video[:1]:
            if decoder := stream.codec_context:
                # Encoders that say nothing of the range mean all of it, in a still.
                return Cicp(decoder.color_primaries, decoder.color_trc, is_full_range=True)
    return None
