"""The two tracks of an MP4 that every browser plays, fed with frames of any kind."""

import struct
from collections.abc import Iterator
from fractions import Fraction
from typing import Any

import av
from av.container import OutputContainer
from av.filter import Graph
from av.video.reformatter import ColorPrimaries, ColorRange, ColorTrc

LONGEST_SIDE = 1280
MAX_FRAME_RATE = 60
SAMPLE_RATE = 48_000

_TICK = Fraction(1, 90_000)
_BT709 = 1  # As a matrix, as primaries and as a transfer curve.
_X264 = {"preset": "veryfast", "crf": "23", "maxrate": "5M", "bufsize": "10M"}
# The level at which each HDR curve puts reference white (ITU-R BT.2408).
_HDR_WHITE: dict[int, float] = {ColorTrc.SMPTE2084: 0.58, ColorTrc.ARIB_STD_B67: 0.75}
_WIDE_GAMUTS = (ColorPrimaries.BT2020, ColorPrimaries.SMPTE432)
_TRANSPOSE = ("transpose", "cclock_flip")


class PictureTrack:
    def __init__(
        self, output: OutputContainer, source: av.VideoStream, first: av.VideoFrame, start: float
    ) -> None:
        self._output, self._start = output, start
        self._last_slot = -1
        rate = min(source.guessed_rate or 30, MAX_FRAME_RATE)
        self._stream = output.add_stream("libx264", Fraction(rate), _X264)
        encoder = self._stream.codec_context
        encoder.width, encoder.height = size = upright_size(source, first)
        encoder.pix_fmt, encoder.time_base, encoder.color_range = "yuv420p", _TICK, ColorRange.MPEG
        encoder.colorspace = encoder.color_primaries = encoder.color_trc = _BT709
        encoder.thread_type = "AUTO"

        turns = _rotation_filters(first)
        width, height = size[::-1] if _TRANSPOSE in turns else size
        scale = f"{width}:{height}:out_color_matrix=bt709:out_range=tv"
        if first.color_trc in _HDR_WHITE or first.color_primaries in _WIDE_GAMUTS:
            scale += ":out_primaries=bt709:out_transfer=bt709:intent=relative_colorimetric"
        steps = [
            *_tone_filters(first),
            ("scale", scale),
            ("format", "yuv420p"),
            *turns,
            ("setsar", "1"),
        ]
        steps += [("sidedata", "mode=delete"), ("buffersink", "")]
        self._graph = graph = Graph()
        head = graph.add_buffer(None, first.width, first.height, first.format, time_base=_TICK)
        graph.link_nodes(head, *(graph.add(*step) for step in steps)).configure()

    def add(self, frame: av.VideoFrame) -> None:
        """Frames keep their timestamps. One that comes too soon after the last is dropped."""
        if frame.pts is None:
            return
        seconds = frame.time - self._start
        slot = round(seconds * MAX_FRAME_RATE)
        if slot <= self._last_slot:
            return
        self._last_slot = slot
        frame.duration = round((frame.duration or 0) * (frame.time_base or 0) / _TICK)
        frame.pts, frame.time_base = max(0, round(seconds / _TICK)), _TICK
        frame.pict_type = av.video.frame.PictureType.NONE  # The encoder picks its own key frames.
        for ready in _through(self._graph, frame):
            self._output.mux(self._stream.encode(ready))

    def finish(self) -> None:
        self._output.mux(self._stream.encode(None))


class SoundTrack:
    def __init__(self, output: OutputContainer, start: float) -> None:
        self._output, self._start = output, start
        self._stream = output.add_stream("aac", SAMPLE_RATE, layout="stereo", bit_rate=128_000)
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
    sides = [frame.width * float(stream.sample_aspect_ratio or 1), frame.height]
    shrink = min(1, LONGEST_SIDE / max(sides))
    width, height = (max(2, round(side * shrink) // 2 * 2) for side in sides)
    return (height, width) if _TRANSPOSE in _rotation_filters(frame) else (width, height)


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
