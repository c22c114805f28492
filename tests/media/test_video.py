import io
import struct
from fractions import Fraction

import av
import pytest
from av.video.reformatter import ColorTrc
from msgspec.structs import replace
from PIL import Image

from attachments import formats, limits
from attachments.converter import FILE, PREVIEW, SOURCE, Refused, TooLarge
from attachments.converter.video import probe, transcode
from tests.media.samples import BLUE, GREEN, RED, SECRET, UPRIGHT, WHITE, corners, video


@pytest.fixture
def convert(tmp_path):
    def run(content, task=transcode):
        (tmp_path / SOURCE).write_bytes(content)
        return task(tmp_path, formats.recognise(content[: formats.HEAD_BYTES]))

    return run


def frames(folder):
    with av.open(folder / FILE) as result:
        return list(result.decode(video=0))


@pytest.mark.parametrize(
    ("container", "codec", "options"),
    [
        ("mp4", "libx264", {}),
        ("mp4", "libx264", {"layout": "5.1", "pixels": "yuvj420p"}),
        ("mov", "libx265", {"pixels": "yuv420p10le"}),
        ("mov", "prores", {"pixels": "yuv422p10le", "sound": "pcm_s16le"}),
        ("webm", "libvpx-vp9", {"sound": "libopus"}),
        ("webm", "libvpx", {"sound": "libopus", "is_live": True}),
    ],
)
def test_each_kind_becomes_h264_and_aac_without_its_location(
    convert, tmp_path, container, codec, options
):
    original = video(container, codec, **options)
    assert SECRET.encode() in original
    made = convert(original)
    assert replace(made, blurhash="") == convert(original, probe)
    assert made.duration_ms == pytest.approx(1000, abs=100)
    with av.open(tmp_path / FILE) as result:
        assert [stream.codec_context.name for stream in result.streams] == ["h264", "aac"]
        assert not {"location", "title"} & set(result.metadata)
        assert result.duration / av.time_base == pytest.approx(1, abs=0.1)
        middle = list(result.decode(audio=0))[20]
        assert max(struct.unpack_from("1024f", bytes(middle.planes[0]))) > 0.05
    shown = frames(tmp_path)
    assert [frame.time for frame in shown] == pytest.approx([n / 10 for n in range(10)], abs=0.05)
    assert shown[0].format.name == "yuv420p"
    assert corners(shown[-1].to_image()) == corners(Image.open(tmp_path / PREVIEW)) == UPRIGHT
    content = (tmp_path / FILE).read_bytes()
    assert SECRET.encode() not in content
    assert content.index(b"moov") < content.index(b"mdat")


@pytest.mark.parametrize(
    ("rotation", "mirrored", "size", "expected"),
    [
        (90, False, (64, 96), [GREEN, WHITE, RED, BLUE]),
        (-90, False, (64, 96), [BLUE, RED, WHITE, GREEN]),
        (180, False, (96, 64), [WHITE, BLUE, GREEN, RED]),
        (0, True, (96, 64), [GREEN, RED, WHITE, BLUE]),
    ],
)
def test_rotation_is_applied_to_the_pixels(convert, tmp_path, rotation, mirrored, size, expected):
    made = convert(video("mov", rotation=rotation, mirrored=mirrored))
    first = frames(tmp_path)[0]
    assert (made.width, made.height) == (first.width, first.height) == size
    assert (first.rotation, corners(first.to_image())) == (0, expected)


@pytest.mark.parametrize(
    ("options", "size"),
    [
        ({"size": (97, 65), "pixels": "yuv444p"}, (96, 64)),
        ({"size": (1, 1), "pixels": "yuv444p"}, (2, 2)),
        ({"size": (2560, 144)}, (1280, 72)),
        ({"aspect": Fraction(2)}, (192, 64)),
    ],
)
def test_sizes_come_out_even_bounded_and_in_square_pixels(convert, tmp_path, options, size):
    convert(video(sound=None, frames=1, **options))
    assert [(frame.width, frame.height) for frame in frames(tmp_path)] == [size]
    with av.open(tmp_path / FILE) as result:
        assert not result.streams.audio


@pytest.mark.parametrize("curve", [ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67])
def test_hdr_is_mapped_to_an_ordinary_screen(convert, tmp_path, curve):
    # Where each curve puts diffuse white. Merely relabelled, it would come out grey.
    white = 148 if curve == ColorTrc.SMPTE2084 else 191
    greys = tuple((level,) * 3 for level in (0, white, 220, 255))
    # With fewer frames than it holds back, x265 now and then gives times that cannot be muxed.
    convert(video("mov", "libx265", pixels="yuv420p10le", curve=curve, colours=greys, frames=6))
    first = frames(tmp_path)[0]
    assert first.color_trc == ColorTrc.BT709
    picture = first.to_image().convert("L")
    black, paper, bright, peak = (picture.getpixel((x, y)) for y in (16, 48) for x in (24, 72))
    assert black < 5
    assert 200 < paper < bright < peak


def test_a_high_frame_rate_is_thinned_and_keeps_its_speed(convert, tmp_path):
    convert(video(sound=None, rate=240, frames=240))
    shown = frames(tmp_path)
    assert len(shown) in (60, 61)
    assert shown[-1].time == pytest.approx(1, abs=0.03)


@pytest.mark.parametrize("options", [{}, {"container": "webm", "codec": "libvpx", "is_live": True}])
def test_length_is_checked_before_any_conversion(convert, options):
    convert(video(sound=None, rate=1, frames=140, **options), probe)
    with pytest.raises(TooLarge, match="142 seconds, and the limit is 140"):
        convert(video(sound=None, rate=1, frames=142, **options), probe)


def test_length_is_checked_again_in_case_the_header_is_wrong(convert):
    webm = video("webm", "libvpx", sound=None, rate=1, frames=150)
    understated = webm.replace(struct.pack(">d", 150_000), struct.pack(">d", 1000))
    assert convert(understated, probe).duration_ms == 1000
    with pytest.raises(TooLarge, match="the limit is 140"):
        convert(understated)


def test_a_file_that_was_cut_short_is_not_passed_off_as_whole(convert):
    webm = video("webm", "libvpx", sound=None, rate=1, frames=140)
    with pytest.raises(Refused, match="of its 140 seconds"):
        convert(webm[: len(webm) // 2])


def test_too_large_a_frame_is_refused(convert, monkeypatch):
    monkeypatch.setattr(limits, "MAX_VIDEO_PIXELS", 96 * 64 - 1)
    with pytest.raises(TooLarge, match="96 by 64"):
        convert(video(), probe)


def test_sound_alone_and_rare_codecs_are_refused(convert):
    with pytest.raises(Refused, match="no video"):
        convert(video(codec=None), probe)
    with pytest.raises(Refused, match="codec"):
        convert(video("matroska", "ffv1"), probe)


def test_a_playlist_is_never_followed(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "other.mp4").write_bytes(video())
    playlist = b"ffconcat version 1.0\nfile other.mp4\n"
    with av.open(io.BytesIO(playlist)) as unguarded:
        assert unguarded.streams.video
    assert formats.recognise(playlist) is None
    (tmp_path / SOURCE).write_bytes(playlist)
    for demuxer in (*formats.VIDEO, "concat"):
        with pytest.raises(av.FFmpegError):
            probe(tmp_path, demuxer)
