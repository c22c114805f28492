"""The two tracks of an MP4 that every browser plays, fed with frames of any kind."""

import struct
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import av
from av.container import OutputContainer
from av.filter import Graph
from av.video.reformatter import ColorPrimaries, ColorRange, ColorTrc
from PIL import Image

LONGEST_SIDE = 1280
MAX_FRAME_RATE = 60
MAX_BIT_RATE = 5_000_000
BUFFER_SECONDS = 2
SAMPLE_RATE = 48_000
SOUND_BIT_RATE = 128_000
BT709 = 1  # As a matrix, as primaries and as a transfer curve.

_TICK = Fraction(1, 90_000)
_UNSPECIFIED = 2
_X264 = {
    "preset": "veryfast",
    "crf": "23",
    "maxrate": str(MAX_BIT_RATE),
    "bufsize": str(MAX_BIT_RATE * BUFFER_SECONDS),
    # Only for rate control, which overflows on a frame of several seconds and turns it grey.
    "x264-params": "force-cfr=1",
}
_LEAST_RATE = 10
# The level at which each HDR curve puts reference white (ITU-R BT.2408).
_HDR_WHITE: dict[int, float] = {ColorTrc.SMPTE2084: 0.58, ColorTrc.ARIB_STD_B67: 0.75}
_WIDE_GAMUTS = (ColorPrimaries.BT2020, ColorPrimaries.SMPTE431, ColorPrimaries.SMPTE432)
_TRANSPOSE = ("transpose", "cclock_flip")


class PictureTrack:
    """Frames keep their timestamps, and each lasts until the next or the end of the recording."""

    def __init__(
        self,
        output: OutputContainer,
        source: av.VideoStream,
        first: av.VideoFrame,
        start: float,
        *,
        is_steady: bool,
    ) -> None:
        self._output, self._source, self._start = output, source, start
        usual = max(source.guessed_rate or 30, _LEAST_RATE)
        rate = min(usual, MAX_FRAME_RATE) if is_steady else MAX_FRAME_RATE
        # MP4 stores durations in decoding order, so with reordered frames a long one is misplaced.
        options = _X264 if is_steady else _X264 | {"bf": "0"}
        self._stream = output.add_stream("libx264", Fraction(rate), options)
        encoder = self._stream.codec_context
        encoder.width, encoder.height = upright_size(source, first)
        encoder.pix_fmt, encoder.time_base, encoder.color_range = "yuv420p", _TICK, ColorRange.MPEG
        encoder.colorspace = encoder.color_primaries = encoder.color_trc = BT709
        encoder.thread_type = "AUTO"
        self._turns = _rotation_filters(first)
        self._is_high_definition = first.width >= 1280 or first.height > 576
        self._graphs: dict[tuple[int, int, str], Graph] = {}
        self._held: av.VideoFrame | None = None  # Until its duration is known.
        self._held_at = 0.0
        self._durations: dict[int | None, int] = {}

    def add(self, frame: av.VideoFrame) -> None:
        """One that comes too soon after the last takes its place, as it may be shown for long."""
        if frame.pts is None:
            return
        seconds = max(0, frame.time - self._start)
        if not self._held:
            self._held_at = seconds
        elif round(seconds * MAX_FRAME_RATE) > round(self._held_at * MAX_FRAME_RATE):
            self._encode(self._held, until=seconds)
            self._held_at = seconds
        self._held = frame

    def finish(self, end: float) -> None:
        if self._held:
            self._encode(self._held, until=max(end, self._held_at + 1 / MAX_FRAME_RATE))
        self._mux(None)

    def _encode(self, frame: av.VideoFrame, *, until: float) -> None:
        frame.pts, frame.time_base = round(self._held_at / _TICK), _TICK
        frame.duration = self._durations[frame.pts] = max(1, round(until / _TICK) - frame.pts)
        frame.pict_type = av.video.frame.PictureType.NONE  # The encoder picks its own key frames.
        if frame.colorspace == _UNSPECIFIED and self._is_high_definition:
            frame.colorspace = BT709  # As players assume. FFmpeg would assume BT.601.
        shape = frame.width, frame.height, frame.format.name
        if shape not in self._graphs:
            self._graphs = {shape: self._converter(frame)}
        for ready in _through(self._graphs[shape], frame):
            self._mux(ready)

    def _mux(self, frame: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(frame):
            packet.duration = self._durations.pop(packet.pts)  # The encoder drops it.
            self._output.mux(packet)

    def _converter(self, like: av.VideoFrame) -> Graph:
        """A recording can change shape, as when a phone is turned. Such frames get black bars."""
        encoder = self._stream.codec_context
        size = encoder.width, encoder.height
        width, height = size[::-1] if _TRANSPOSE in self._turns else size
        scale = "{}:{}:out_color_matrix=bt709:out_range=tv".format(
            *_within(_square_size(self._source, like), (width, height))
        )
        if like.color_trc in _HDR_WHITE or like.color_primaries in _WIDE_GAMUTS:
            scale += ":out_primaries=bt709:out_transfer=bt709:intent=relative_colorimetric"
        return _graph(
            like,
            *_tone_filters(like),
            ("scale", scale),
            ("format", "yuv420p"),
            ("pad", f"{width}:{height}:-1:-1"),
            *self._turns,
            ("setsar", "1"),
            ("sidedata", "mode=delete"),
        )


class SoundTrack:
    def __init__(self, output: OutputContainer, start: float) -> None:
        self._output, self._start = output, start
        self._stream = output.add_stream(
            "aac", SAMPLE_RATE, layout="stereo", bit_rate=SOUND_BIT_RATE
        )
        self._graph: Graph | None = None

    def add(self, frame: av.AudioFrame) -> None:
        if frame.pts is not None and frame.time_base:
            frame.pts -= round(self._start / frame.time_base)
        self._graph = self._graph or self._resampler(frame)
        self._encode(frame)

    def finish(self) -> None:
        self._encode(None)
        self._output.mux(self._stream.encode(None))

    def _encode(self, frame: av.AudioFrame | None) -> None:
        for ready in _through(self._graph, frame) if self._graph else ():
            self._output.mux(self._stream.encode(ready))

    @staticmethod
    def _resampler(like: av.AudioFrame) -> Graph:
        graph = Graph()
        graph.link_nodes(
            graph.add_abuffer(
                None, like.sample_rate, like.format, like.layout, time_base=like.time_base
            ),
            # Gaps become silence, so that the sound stays in step with the picture.
            graph.add("aresample", f"{SAMPLE_RATE}:async=1:first_pts=0"),
            graph.add("aformat", "sample_fmts=fltp:channel_layouts=stereo"),
            graph.add("abuffersink"),
        ).configure()
        return graph


def upright_size(stream: av.VideoStream, frame: av.VideoFrame) -> tuple[int, int]:
    """In square pixels, and even, as H.264 needs."""
    sides = _square_size(stream, frame)
    shrink = min(1, LONGEST_SIDE / max(sides))
    width, height = (max(2, round(side * shrink) // 2 * 2) for side in sides)
    return (height, width) if _TRANSPOSE in _rotation_filters(frame) else (width, height)


def upright_image(frame: av.VideoFrame) -> Image.Image:
    (shown,) = _through(_graph(frame, ("format", "rgb24"), *_rotation_filters(frame)), frame)
    image: Image.Image = shown.to_image()
    return image


def _square_size(stream: av.VideoStream, frame: av.VideoFrame) -> tuple[float, float]:
    return frame.width * float(stream.sample_aspect_ratio or 1), frame.height


def _within(size: tuple[float, float], room: tuple[int, int]) -> tuple[int, ...]:
    """As large as fits. What falls short only by rounding fills the room."""
    grow = min(room[0] / size[0], room[1] / size[1])
    sides = zip((side * grow for side in size), room, strict=True)
    slack = 1 - 2 / min(room)
    return tuple(
        most if side >= most * slack else max(2, round(side / 2) * 2) for side, most in sides
    )


def _graph(like: av.VideoFrame, *steps: tuple[str, str]) -> Graph:
    graph = Graph()
    head = graph.add_buffer(None, like.width, like.height, like.format, time_base=_TICK)
    filters = (graph.add(*step) for step in steps)
    graph.link_nodes(head, *filters, graph.add("buffersink")).configure()
    return graph


def _tone_filters(frame: av.VideoFrame) -> list[tuple[str, str]]:
    """Tone mapping for HDR highlights. FFmpeg alone would clip them, or dim everything else."""
    white = _HDR_WHITE.get(frame.color_trc)
    if white is None:
        return []
    knee, room = (f"({share * white:.3f}*(maxval-minval))" for share in (0.85, 0.15))
    over = f"max(0,val-minval-{knee})"
    return [("lutyuv", f"y=val-{over}*{over}/({over}+{room})")]


def _rotation_filters(frame: av.VideoFrame) -> list[tuple[str, str]]:
    """The filters that rotate and flip the frame as its display matrix says."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return []
    a, b, _, c, d = struct.unpack_from("5i", bytes(matrix))
    is_sideways = abs(b) > abs(a)
    across, down = (c, b) if is_sideways else (a, d)
    wanted = {_TRANSPOSE: is_sideways, ("hflip", ""): across < 0, ("vflip", ""): down < 0}
    return [step for step, is_wanted in wanted.items() if is_wanted]


def _through(graph: Graph, frame: av.VideoFrame | av.AudioFrame | None) -> Iterator[Any]:
    graph.push(frame)
    while True:
        try:
            yield graph.pull()
        except (av.BlockingIOError, av.EOFError):
            return
