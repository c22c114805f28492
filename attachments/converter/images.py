"""Pictures: upright, in sRGB, of a bounded size, and with none of their metadata."""

import contextlib
import io
from pathlib import Path

from PIL import Image, ImageCms, ImageOps, ImageSequence

from attachments import limits
from attachments.converter import FILE, PREVIEW, SOURCE, Converted, TooLarge, blurring, gif

LONGEST_SIDE = 4096
PREVIEW_SIDE = 680

# In JPEG and HEIF, further frames are depth maps, gain maps or a burst.
_MAY_BE_ANIMATED = ("GIF", "PNG", "WEBP", "AVIF")

Image.MAX_IMAGE_PIXELS = limits.MAX_IMAGE_PIXELS


def convert(folder: Path, source_format: str) -> Converted:
    if source_format == "HEIF":
        import pillow_heif

        pillow_heif.register_heif_opener()
    try:
        with Image.open(folder / SOURCE, formats=[source_format]) as image:
            if image.width * image.height > limits.MAX_IMAGE_PIXELS:
                raise Image.DecompressionBombError
            if source_format in _MAY_BE_ANIMATED and getattr(image, "is_animated", False):
                return _animation(image, folder)
            return _still(image, folder, is_lossless=source_format in ("PNG", "GIF"))
    except Image.DecompressionBombError:
        raise TooLarge(f"An image has at most {limits.MAX_IMAGE_PIXELS:,} pixels.") from None


def save_preview(picture: Image.Image, folder: Path) -> str:
    picture.thumbnail((PREVIEW_SIDE, PREVIEW_SIDE), Image.Resampling.LANCZOS)
    return _save(picture, folder / PREVIEW, is_lossless=False)


def _still(image: Image.Image, folder: Path, *, is_lossless: bool) -> Converted:
    picture = _plain(image)
    width, height = picture.size
    suffix = _save(picture, folder / FILE, is_lossless=is_lossless)
    preview_suffix = save_preview(picture, folder)
    blurhash = blurring.of_picture(picture)
    return Converted("image", width, height, suffix, preview_suffix, blurhash=blurhash)


def _animation(image: Image.Image, folder: Path) -> Converted:
    frames = getattr(image, "n_frames", 1)
    if frames > limits.MAX_ANIMATION_FRAMES:
        raise TooLarge(
            f"This has {frames:,} frames, and the limit is {limits.MAX_ANIMATION_FRAMES:,}."
        )
    durations = []
    for frame in ImageSequence.Iterator(image):
        # For each frame, because a later one of a GIF can enlarge the canvas.
        if frames * frame.width * frame.height > limits.MAX_ANIMATION_PIXELS:
            raise TooLarge(
                f"An animation has at most {limits.MAX_ANIMATION_PIXELS:,} pixels in all."
            )
        frame.load()
        durations.append(round(frame.info.get("duration", 0)))
    image.seek(0)
    if image.format == "GIF":
        suffix = "gif"
        (folder / FILE).write_bytes(gif.without_metadata((folder / SOURCE).read_bytes()))
    else:
        suffix = "webp"
        loop = image.info.get("loop", 0)
        image.save(folder / FILE, "WEBP", save_all=True, duration=durations, loop=loop)
    width, height = image.size
    first = _plain(image.copy())
    preview_suffix = save_preview(first, folder)
    blurhash = blurring.of_picture(first)
    return Converted("gif", width, height, suffix, preview_suffix, sum(durations), blurhash)


def _plain(image: Image.Image) -> Image.Image:
    """Only the pixels, as RGB, or as RGBA if any is transparent."""
    image.load()
    profile = image.info.get("icc_profile")
    # Pillow rotates first and then rewrites the EXIF tags, so an error in those can be ignored.
    with contextlib.suppress(Exception):
        ImageOps.exif_transpose(image, in_place=True)
    if image.mode.startswith("I"):  # 16-bit grey, which `convert` would clip.
        image = image.point(lambda value: value / 257).convert("L")
    is_grey = image.mode in ("1", "L", "LA")
    if image.has_transparency_data:
        image = image.convert("LA" if is_grey else "RGBA")
    elif image.mode not in ("L", "RGB", "CMYK"):
        image = image.convert("L" if is_grey else "RGB")
    image.thumbnail((LONGEST_SIDE, LONGEST_SIDE), Image.Resampling.LANCZOS)
    alpha = image.getchannel("A") if image.mode.endswith("A") else None
    picture = _in_srgb(image.convert(image.mode.removesuffix("A")), profile)
    if alpha and alpha.getextrema() != (255, 255):
        picture.putalpha(alpha)
    picture.info = {}
    return picture


def _in_srgb(image: Image.Image, profile: bytes | None) -> Image.Image:
    if profile:
        srgb = ImageCms.createProfile("sRGB")
        # Browsers, too, ignore a profile that is damaged or does not fit the image.
        with contextlib.suppress(ImageCms.PyCMSError):
            if mapped := ImageCms.profileToProfile(
                image, io.BytesIO(profile), srgb, outputMode="RGB"
            ):
                return mapped
    return image.convert("RGB")


def _save(picture: Image.Image, path: Path, *, is_lossless: bool) -> str:
    if is_lossless or picture.mode == "RGBA":
        picture.save(path, "PNG")
        return "png"
    picture.save(path, "JPEG", quality=88, progressive=True)
    return "jpg"
