"""A stored picture is what a viewer shows: in colour, range, crop and frames."""

import io
import struct

import av
import pytest
from PIL import Image, ImageSequence, PngImagePlugin

from tests.media import samples
from tests.media.samples import BLUE, GREEN, RED, WHITE, corners, encode, quarters

BT709, BT2020, DISPLAY_P3 = 1, 9, 12
LINEAR, SRGB, PQ, HLG = 8, 13, 16, 18
BRICK = (200, 60, 50)
P3_BRICK = (218, 42, 39)


def png(picture, **chunks):
    info = PngImagePlugin.PngInfo()
    for name, body in chunks.items():
        info.add(name.encode(), body)
    return encode(picture, "PNG", pnginfo=info)


def tagged(kind, colour, primaries, transfer, **options):
    """A flat picture whose colour space is given by code points alone."""
    picture = Image.new("RGB", (128, 128), colour)
    if kind == "PNG":
        return png(picture, cICP=bytes([primaries, transfer, 0, 1]))
    file = encode(picture, kind, quality=95, **options)
    at = file.index(b"colrnclx") + 8
    return file.replace(
        file[at - 8 : at + 4], b"colrnclx" + struct.pack(">HH", primaries, transfer)
    )


def middle(picture):
    return picture.convert("RGB").getpixel((picture.width // 2, picture.height // 2))


@pytest.mark.parametrize("kind", ["HEIF", "AVIF", "PNG"])
@pytest.mark.parametrize(
    ("primaries", "transfer", "colour", "shown"),
    [
        (DISPLAY_P3, SRGB, BRICK, P3_BRICK),
        (BT2020, SRGB, (160, 110, 90), (185, 102, 86)),
        (BT709, LINEAR, (55, 55, 55), (128, 128, 128)),
        (BT709, SRGB, BRICK, BRICK),
        (2, 2, BRICK, BRICK),  # Unspecified.
    ],
)
def test_code_points_are_honoured(convert, kind, primaries, transfer, colour, shown):
    _, full, preview = convert(tagged(kind, colour, primaries, transfer))
    assert middle(full) == pytest.approx(shown, abs=3)
    assert middle(preview) == pytest.approx(shown, abs=3)


def test_a_heic_made_of_tiles_has_their_colour_space(convert):
    _, full, _ = convert(tagged("HEIF", BRICK, DISPLAY_P3, SRGB, tile_size=64))
    assert middle(full) == pytest.approx(P3_BRICK, abs=3)


@pytest.mark.parametrize("kind", ["HEIF", "AVIF", "PNG"])
@pytest.mark.parametrize(("transfer", "white"), [(PQ, 148), (HLG, 191)])
def test_hdr_is_mapped_to_an_ordinary_screen(convert, kind, transfer, white):
    black, paper, bright = (
        middle(convert(tagged(kind, (level,) * 3, BT2020, transfer))[1])[1]
        for level in (0, white, 230)
    )
    assert black < 3
    assert 215 < paper < bright


def test_a_png_of_narrow_range_is_widened(convert):
    greys = quarters(colours=[(level,) * 3 for level in (16, 235, 126, 0)])
    _, full, _ = convert(png(greys, cICP=bytes([BT709, SRGB, 0, 0])))
    assert corners(full) == [(0, 0, 0), WHITE, (128, 128, 128), (0, 0, 0)]


P3_CHROMATICITIES = struct.pack(">8I", 31270, 32900, 68000, 32000, 26500, 69000, 15000, 6000)


@pytest.mark.parametrize(
    ("chunks", "colour", "shown"),
    [
        ({"gAMA": struct.pack(">I", 100_000)}, (55, 55, 55), (128, 128, 128)),
        ({"gAMA": struct.pack(">I", 45_455)}, BRICK, BRICK),
        ({"gAMA": struct.pack(">I", 45_455), "cHRM": P3_CHROMATICITIES}, BRICK, P3_BRICK),
        ({"gAMA": struct.pack(">I", 100_000), "sRGB": b"\0"}, BRICK, BRICK),
        ({"cICP": bytes([DISPLAY_P3, SRGB, 0, 1]), "sRGB": b"\0"}, BRICK, P3_BRICK),
        ({"gAMA": bytes(4), "cHRM": bytes(32)}, BRICK, BRICK),
    ],
)
def test_a_pngs_colour_chunks_count_in_their_order(convert, chunks, colour, shown):
    _, full, _ = convert(png(Image.new("RGB", (8, 8), colour), **chunks))
    assert middle(full) == pytest.approx(shown, abs=1)


def cropped(kind, width, height, right, down):
    """Neither encoder can write a clean aperture, so one takes the place of a profile."""
    stand_in = b"x" * 28
    aperture = struct.pack(">4IiIiI", width, 1, height, 1, right, 1, down, 1)
    file = encode(quarters((128, 128)), kind, icc_profile=stand_in)
    file = bytearray(file.replace(b"colrprof" + stand_in, b"clap" + aperture))
    count_at = file.index(b"ipma") + 14
    for at in range(count_at + 1, count_at + 1 + file[count_at]):
        file[at] |= 0x80  # A crop must be marked as essential.
    return bytes(file)


@pytest.mark.parametrize("kind", ["HEIF", "AVIF"])
@pytest.mark.parametrize(("right", "down", "colour"), [(32, -32, GREEN), (-32, 32, BLUE)])
def test_what_a_file_crops_away_is_not_published(convert, kind, right, down, colour):
    made, full, _ = convert(cropped(kind, 48, 32, right, down))
    assert ((made.width, made.height), corners(full)) == ((48, 32), [colour] * 4)


def shown_frames(animation):
    return [(corners(f)[0], f.info["duration"]) for f in ImageSequence.Iterator(animation)]


def test_an_apngs_stand_in_picture_is_not_one_of_its_frames(convert):
    stand_in, *frames = (Image.new("RGB", (40, 30), colour) for colour in (WHITE, RED, GREEN))
    options = {"append_images": frames, "default_image": True, "duration": [50, 70], "loop": 2}
    made, full, preview = convert(encode(stand_in, "PNG", save_all=True, **options))
    assert shown_frames(full) == [(RED, 50), (GREEN, 70)]
    assert (made.duration_ms, full.info["loop"], corners(preview)[0]) == (120, 2, RED)


def test_an_animations_colour_space_applies_to_every_frame(convert):
    first, second = (Image.new("RGB", (40, 30), colour) for colour in (BLUE, BRICK))
    info = PngImagePlugin.PngInfo()
    info.add(b"cICP", bytes([DISPLAY_P3, SRGB, 0, 1]))
    _, full, _ = convert(encode(first, "PNG", save_all=True, append_images=[second], pnginfo=info))
    full.seek(1)
    assert middle(full) == pytest.approx(P3_BRICK, abs=4)


@pytest.mark.parametrize("plays", [0, 1, 3])
def test_an_avif_plays_as_often_as_it_says(convert, plays):
    file = io.BytesIO()
    with av.open(file, "w", "avif", container_options={"loop": str(plays)}) as output:
        track = output.add_stream("libsvtav1", 10, width=64, height=64, pix_fmt="yuv420p")
        for colour in (RED, GREEN, BLUE):
            output.mux(track.encode(av.VideoFrame.from_image(Image.new("RGB", (64, 64), colour))))
        output.mux(track.encode(None))
    made, full, _ = convert(file.getvalue())
    assert (made.duration_ms, full.n_frames, full.info["loop"]) == (300, 3, plays)


def test_a_heic_sequence_is_an_animation(convert):
    file = samples.video("mp4", "libx265", sound=None, frames=6)
    file = file[:8] + b"msf1" + file[12:].replace(b"\0vide", b"\0pict")
    made, _, preview = convert(file)
    assert (made.type, made.duration_ms, corners(preview)) == ("gif", 600, samples.UPRIGHT)


def test_a_heic_of_several_stills_shows_its_primary_one(convert):
    first, second = (Image.new("RGB", (64, 64), colour) for colour in (RED, BLUE))
    file = encode(first, "HEIF", save_all=True, append_images=[second], primary_index=1)
    made, full, _ = convert(file)
    assert (made.type, corners(full)) == ("image", [BLUE] * 4)
