"""Pictures: upright, in sRGB, of a bounded size, and with none of their metadata."""

import io
from pathlib import Path

from PIL import Image, JpegImagePlugin

from attachments import limits
from attachments.converter import (
    FILE,
    PREVIEW,
    SOURCE,
    Converted,
    TooLarge,
    animations,
    blurring,
    boxes,
    jpeg,
    pixels,
    viewing,
)

PREVIEW_SIDE = 680

_QUALITY = 88
# In JPEG and HEIF, further frames are depth maps, gain maps or a burst.
_MAY_BE_ANIMATED = ("GIF", "PNG", "WEBP", "AVIF")
# The decoders of the others hold several copies of the whole picture.
_MAY_BE_HUGE = ("JPEG", "HEIF", "PNG")

Image.MAX_IMAGE_PIXELS = limits.MAX_IMAGE_PIXELS


def convert(folder: Path, source_format: str) -> Converted:
    if source_format == "HEIF":
        import pillow_heif

        pillow_heif.register_heif_opener()
        is_sequence = boxes.has_sequence(memoryview((folder / SOURCE).read_bytes()))
        if is_sequence and (made := animations.of_heif_sequence(folder)):
            return _animation(made, folder)
    is_huge_allowed = source_format in _MAY_BE_HUGE
    most = limits.MAX_IMAGE_PIXELS if is_huge_allowed else limits.MAX_WEB_IMAGE_PIXELS
    try:
        with Image.open(folder / SOURCE, formats=[source_format]) as image:
            if image.width * image.height > most:
                raise Image.DecompressionBombError
            if max(image.size) > limits.MAX_IMAGE_SIDE:
                raise TooLarge(f"An image has at most {limits.MAX_IMAGE_SIDE:,} pixels a side.")
            if source_format in _MAY_BE_ANIMATED and getattr(image, "is_animated", False):
                return _animation(animations.of_image(image, folder), folder)
            return _still(image, folder)
    except Image.DecompressionBombError:
        raise TooLarge(f"An image in this format has at most {most:,} pixels.") from None


def save_preview(picture: Image.Image, folder: Path) -> str:
    picture.thumbnail((PREVIEW_SIDE, PREVIEW_SIDE), Image.Resampling.LANCZOS)
    return _save(picture, folder / PREVIEW, is_lossless=False)


def _still(image: Image.Image, folder: Path) -> Converted:
    picture = _picture(image, folder / SOURCE)
    width, height = picture.size
    if copy := _jpeg_copy(image, picture, folder / SOURCE):
        (folder / FILE).write_bytes(copy)
        suffix = "jpg"
    else:
        suffix = _save(picture, folder / FILE, is_lossless=image.format in ("PNG", "GIF"))
    preview_suffix = save_preview(picture, folder)
    blurhash = blurring.of_picture(picture)
    return Converted("image", width, height, suffix, preview_suffix, blurhash=blurhash)


def _animation(made: animations.Made, folder: Path) -> Converted:
    preview_suffix = save_preview(made.first_frame, folder)
    blurhash = blurring.of_picture(made.first_frame)
    return Converted("gif", *made.size, made.suffix, preview_suffix, made.duration_ms, blurhash)


def _picture(image: Image.Image, path: Path) -> Image.Image:
    view = viewing.of(image, path)
    if image.format == "HEIF":
        return _heif_picture(path, view)
    if isinstance(image, JpegImagePlugin.JpegImageFile):
        image.draft(None, pixels.fitted(*image.size))  # The decoder can scale by a half or less.
    if (clear := viewing.transparent_colour(image, path)) is not None:
        image.info["transparency"] = clear
    return pixels.plain(image.size, image.crop, view)


def _heif_picture(path: Path, view: viewing.View) -> Image.Image:
    """Read from libheif's own buffer, of which the Pillow plugin would make a larger copy."""
    import pillow_heif

    file = pillow_heif.open_heif(path, remove_stride=False)
    heif = file[file.primary_index]
    data = memoryview(heif.data)

    def rows(region: pixels.Region) -> Image.Image:
        _, top, width, bottom = region
        part = data[top * heif.stride : bottom * heif.stride]
        return Image.frombytes(
            heif.mode, (width, bottom - top), part, "raw", heif.mode, heif.stride
        )

    return pixels.plain(heif.size, rows, view)


def _jpeg_copy(image: Image.Image, picture: Image.Image, path: Path) -> bytes | None:
    """The JPEG itself without its metadata, if encoding it again could only make it worse."""
    if not isinstance(image, JpegImagePlugin.JpegImageFile) or image.mode == "CMYK":
        return None
    if image.size != picture.size or _coarseness(image) < _our_coarseness():
        return None
    copy = jpeg.without_metadata(path.read_bytes())
    # Noise at our quality takes about a byte a pixel. Much more is padding.
    if copy is None or len(copy) > 2 * picture.width * picture.height + 4096:
        return None
    # Whatever was dropped, such as a profile or an orientation, must have made no difference.
    with Image.open(io.BytesIO(copy), formats=["JPEG"]) as shown:
        is_same = shown.size == picture.size and shown.convert("RGB").tobytes() == picture.tobytes()
    return copy if is_same else None


def _coarseness(image: Image.Image) -> int:
    assert isinstance(image, JpegImagePlugin.JpegImageFile)
    return sum(image.quantization.get(0, ()))


def _our_coarseness() -> int:
    sample = io.BytesIO()
    Image.new("RGB", (1, 1)).save(sample, "JPEG", quality=_QUALITY)
    return _coarseness(Image.open(sample))


def _save(picture: Image.Image, path: Path, *, is_lossless: bool) -> str:
    if is_lossless or picture.mode == "RGBA":
        picture.save(path, "PNG")
        return "png"
    picture.save(path, "JPEG", quality=_QUALITY, progressive=True)
    return "jpg"
