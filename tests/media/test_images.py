import io
import struct
import zlib

import pytest
from PIL import Image, ImageCms, ImageSequence

from attachments import limits
from attachments.converter import FILE, TooLarge, pixels
from tests.media import samples
from tests.media.samples import BLUE, GREEN, RED, SECRET, UPRIGHT, corners, encode, quarters

T = Image.Transpose
# How a camera stores an upright scene under each EXIF orientation.
STORED_AS = {
    2: T.FLIP_LEFT_RIGHT,
    3: T.ROTATE_180,
    4: T.FLIP_TOP_BOTTOM,
    5: T.TRANSPOSE,
    6: T.ROTATE_90,
    7: T.TRANSVERSE,
    8: T.ROTATE_270,
}


@pytest.mark.parametrize("orientation", STORED_AS)
@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "HEIF"])
def test_a_photo_is_turned_upright_and_loses_its_metadata(convert, kind, orientation):
    turned = quarters().transpose(STORED_AS[orientation])
    original = samples.photo(kind, orientation=orientation, picture=turned)
    assert SECRET.encode() in original
    made, full, preview = convert(original)
    assert (made.type, made.width, made.height) == ("image", 96, 64)
    assert corners(full) == corners(preview) == UPRIGHT
    assert not full.getexif()


@pytest.mark.parametrize(
    ("mode", "kind"), [("CMYK", "JPEG"), ("P", "PNG"), ("P", "GIF"), ("RGBA", "WEBP")]
)
def test_colours_survive_each_mode(convert, mode, kind):
    made, full, _ = convert(encode(quarters().convert(mode), kind))
    assert (made.type, full.mode, corners(full)) == ("image", "RGB", UPRIGHT)


@pytest.mark.parametrize(
    ("mode", "value", "grey"), [("I;16", 0x8080, 128), ("L", 77, 77), ("1", 1, 255)]
)
def test_greys_keep_their_level(convert, mode, value, grey):
    _, full, _ = convert(encode(Image.new(mode, (8, 8), value), "PNG"))
    assert full.getpixel((0, 0)) == (grey,) * 3


@pytest.mark.parametrize(
    ("mode", "colour", "kind", "options", "alpha"),
    [
        ("RGBA", (9, 9, 9, 100), "PNG", {}, 100),
        ("RGBA", (9, 9, 9, 100), "WEBP", {}, 100),
        ("LA", (9, 100), "PNG", {}, 100),
        ("P", 0, "GIF", {"transparency": 0}, 0),
        ("RGB", RED, "PNG", {"transparency": RED}, 0),
    ],
)
def test_transparency_is_kept(convert, mode, colour, kind, options, alpha):
    _, full, preview = convert(encode(Image.new(mode, (8, 8), colour), kind, **options))
    assert full.getpixel((0, 0))[3] == preview.getpixel((0, 0))[3] == alpha


def test_a_colour_profile_is_applied(convert):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"?XYZ").replace(b"bXYZ", b"rXYZ").replace(b"?XYZ", b"bXYZ")
    _, full, _ = convert(encode(quarters(), "JPEG", icc_profile=swapped))
    assert corners(full)[:3] == [BLUE, GREEN, RED]
    assert "icc_profile" not in full.info


@pytest.mark.parametrize(
    "options", [{"icc_profile": b"nonsense"}, {"exif": b"Exif\0\0MM\0*\xff\xff\xff\xff"}]
)
@pytest.mark.filterwarnings("ignore:Corrupt EXIF")
def test_damaged_metadata_does_not_spoil_a_photo(convert, options):
    assert corners(convert(encode(quarters(), "JPEG", **options))[1]) == UPRIGHT


def test_a_phones_second_frame_is_no_animation(convert):
    made, full, _ = convert(encode(quarters(), "MPO", save_all=True, append_images=[quarters()]))
    assert (made.type, full.format) == ("image", "JPEG")


@pytest.mark.parametrize(
    ("size", "stored", "small"),
    [
        ((9248, 6936), (4729, 3547), (680, 510)),
        ((1000, 11000), (1000, 11000), (62, 680)),
        ((8192, 200), (8192, 200), (680, 17)),
    ],
)
def test_a_large_picture_is_scaled_by_area(convert, size, stored, small):
    made, full, preview = convert(encode(quarters(size), "JPEG"))
    assert (made.width, made.height) == full.size == stored
    assert (preview.size, corners(preview)) == (small, UPRIGHT)


@pytest.mark.parametrize(("kind", "mode"), [("PNG", "P"), ("PNG", "RGBA"), ("HEIF", "RGB")])
def test_strips_are_joined_without_a_seam(convert, monkeypatch, kind, mode):
    monkeypatch.setattr(pixels, "MAX_AREA", 96 * 64)
    monkeypatch.setattr(pixels, "_STRIP_PIXELS", 2000)
    _, full, _ = convert(encode(quarters((333, 222)).convert(mode), kind))
    assert (full.size, corners(full)) == ((96, 64), UPRIGHT)
    assert min(full.getpixel((90, y))[1] for y in range(64)) > 225


@pytest.mark.parametrize("kind", ["GIF", "WEBP", "PNG", "AVIF"])
def test_an_animation_keeps_its_frames_and_timing(convert, kind):
    extra = {"comment": SECRET} if kind == "GIF" else {"xmp": SECRET.encode()}
    tail = SECRET.encode() if kind == "GIF" else b""
    made, full, preview = convert(samples.animation(kind, **extra) + tail)
    frames = [(corners(f)[0], f.info["duration"]) for f in ImageSequence.Iterator(full)]
    assert frames == [(RED, 50), (GREEN, 100), (BLUE, 200)]
    assert (made.type, full.info["loop"], corners(preview)[0]) == ("gif", 0, RED)


@pytest.mark.parametrize(
    ("size", "limit"),
    [
        ((14_500, 14_500), "210,000,000 pixels"),
        ((60_000, 60_000), "210,000,000 pixels"),
        ((1, 200_000_000), "65,500 pixels a side"),
    ],
)
@pytest.mark.filterwarnings("ignore::PIL.Image.DecompressionBombWarning")
def test_too_many_pixels_are_refused_from_the_header_alone(convert, size, limit):
    png = bytearray(encode(quarters(), "PNG"))
    png[16:24] = struct.pack(">II", *size)
    png[29:33] = struct.pack(">I", zlib.crc32(png[12:29]))
    with pytest.raises(TooLarge, match=limit):
        convert(bytes(png))


@pytest.mark.parametrize(
    ("limit", "most"), [("MAX_ANIMATION_FRAMES", 3), ("MAX_ANIMATION_PIXELS", 3600)]
)
def test_an_animation_has_limits_of_its_own(convert, monkeypatch, limit, most):
    monkeypatch.setattr(limits, limit, most)
    convert(samples.animation())
    monkeypatch.setattr(limits, limit, most - 1)
    with pytest.raises(TooLarge, match=f"{most - 1:,}"):
        convert(samples.animation())


@pytest.mark.parametrize("source", ["JPEG", "WEBP"])
def test_a_stored_jpeg_is_taken_again_without_loss(convert, tmp_path, source):
    convert(encode(Image.effect_mandelbrot((96, 64), (-2, -1, 1, 1), 50), source, quality=99))
    stored = (tmp_path / FILE).read_bytes()
    convert(stored)
    assert (tmp_path / FILE).read_bytes() == stored


def test_a_jpeg_that_is_copied_loses_its_metadata_and_whatever_follows_it(convert):
    original = samples.photo()
    _, full, _ = convert(original + SECRET.encode())
    assert full.tobytes() == Image.open(io.BytesIO(original)).tobytes()
    assert not full.getexif()
