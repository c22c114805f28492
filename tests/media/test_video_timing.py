"""A stored video shows each frame when, and for as long as, the original does."""

import io
from fractions import Fraction

import av
import pytest
from PIL import Image

from attachments import formats
from attachments.converter import FILE, SOURCE
from attachments.converter.video import transcode
from tests.media.samples import BLUE, GREEN, RED, SECRET, WHITE, corners, video

MILLISECOND = Fraction(1, 1000)


def recording(container, codec, holds):
    """As a screen recorder writes: a frame only when something changes."""
    file, start, durations = io.BytesIO(), 0, {}
    with av.open(file, "w", container) as output:
        track = output.add_stream(codec, 10, {"bf": "0"}, width=64, height=64, pix_fmt="yuv420p")
        track.codec_context.time_base = MILLISECOND
        packets = []
        for colour, hold in holds:
            frame = av.VideoFrame.from_image(Image.new("RGB", (64, 64), colour))
            frame.pts, frame.time_base, durations[start] = start, MILLISECOND, hold
            packets += track.encode(frame)
            start += hold
        for packet in [*packets, *track.encode(None)]:
            packet.duration = durations[packet.pts]
            output.mux(packet)
    return file.getvalue()


@pytest.fixture
def stored_as(tmp_path):
    def run(content):
        (tmp_path / SOURCE).write_bytes(content)
        made = transcode(tmp_path, formats.recognise(content[: formats.HEAD_BYTES]))
        return made, (tmp_path / FILE).read_bytes()

    return run


def colour_of(frame):
    return corners(frame.to_image())[0]


@pytest.mark.parametrize(("container", "codec"), [("mp4", "libx264"), ("webm", "libvpx")])
@pytest.mark.parametrize(
    "holds",
    [(100, 100, 100, 8000), (8000, 100, 100, 100), (100, 8000, 100, 100), (8300,), (8000,) * 4],
    ids=["last", "first", "middle", "only", "all"],
)
def test_a_frame_that_is_held_stays_as_long(stored_as, container, codec, holds):
    colours = [RED, GREEN, BLUE, WHITE][: len(holds)]
    made, file = stored_as(recording(container, codec, zip(colours, holds, strict=True)))
    with av.open(io.BytesIO(file)) as result:
        assert result.duration / 1000 == pytest.approx(sum(holds), abs=20)
        shown = [(colour_of(frame), round(frame.time * 1000)) for frame in result.decode(video=0)]
    assert shown == [(colour, sum(holds[:n])) for n, colour in enumerate(colours)]
    assert made.duration_ms == sum(holds)


def test_thinning_a_burst_keeps_the_frame_that_stays_on_screen(stored_as):
    holds = [(RED, 1000), (GREEN, 2), (BLUE, 3000)]
    with av.open(io.BytesIO(stored_as(recording("mp4", "libx264", holds))[1])) as result:
        assert [colour_of(frame) for frame in result.decode(video=0)] == [RED, BLUE]


@pytest.mark.parametrize("sound", ["aac", None])
def test_a_stored_video_is_taken_again_without_loss(stored_as, sound):
    def pictures(file):
        with av.open(io.BytesIO(file)) as result:
            return [(frame.time, frame.to_image().tobytes()) for frame in result.decode(video=0)]

    _, first = stored_as(video(sound=sound, colours=((200, 60, 50), GREEN, BLUE, (9, 99, 199))))
    _, second = stored_as(first)
    assert pictures(second) == pictures(first)
    assert b"x264" in first
    assert b"x264" not in second  # The encoder's note is an SEI message, which may hold anything.
    assert SECRET.encode() not in second
