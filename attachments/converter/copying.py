"""Copying a video that is already as Twite makes them, as encoding it again would cost quality."""

from fractions import Fraction
from typing import Any

import av
from av.bitstream import BitStreamFilterContext
from av.container import OutputContainer
from av.video.reformatter import ColorRange

from attachments.converter import tracks
from attachments.converter.timing import Pace

# Slices and parameter sets. The other kinds, such as SEI, can hold anything, a location included.
_ONLY_PICTURES = "filter_units=pass_types=1|5|7|8"
_PROFILES = ("Constrained Baseline", "Main", "High")
_LEAD_IN_SECONDS = 0.1


def is_possible(
    video: av.VideoStream,
    audio: av.AudioStream | None,
    first: av.VideoFrame,
    pace: Pace,
    seconds: float,
) -> bool:
    colours = (first.colorspace, first.color_primaries, first.color_trc, first.color_range)
    return (
        (video.codec_context.name, video.codec_tag) == ("h264", "avc1")
        and video.profile in _PROFILES
        and (first.format.name, first.interlaced_frame) == ("yuv420p", False)
        and colours == (tracks.BT709, tracks.BT709, tracks.BT709, ColorRange.MPEG)
        and (video.sample_aspect_ratio or 1) == 1
        and first.side_data.get("DISPLAYMATRIX") is None
        and tracks.upright_size(video, first) == (first.width, first.height)
        and not pace.is_trimmed  # A copy would still hold what was cut.
        and pace.frames <= tracks.MAX_FRAME_RATE * seconds + 2
        and 8 * pace.size <= tracks.MAX_BIT_RATE * (seconds + tracks.BUFFER_SECONDS)
        and (audio is None or _is_our_sound(audio))
    )


def _is_our_sound(audio: av.AudioStream) -> bool:
    found = (audio.codec_context.name, audio.profile, audio.sample_rate, audio.layout.name)
    is_small = (audio.bit_rate or 0) <= 2 * tracks.SOUND_BIT_RATE
    return is_small and found == ("aac", "LC", tracks.SAMPLE_RATE, "stereo")


class Copy:
    def __init__(
        self,
        output: OutputContainer,
        video: av.VideoStream,
        audio: av.AudioStream | None,
        start: float,
    ) -> None:
        self._output, self._start = output, Fraction(start)
        self._streams = {
            each.index: output.add_stream_from_template(each) for each in (video, audio) if each
        }
        self._video = video
        self._filter = BitStreamFilterContext(_ONLY_PICTURES, video, self._streams[video.index])

    def add(self, packet: "av.Packet[Any]") -> bool:
        """False at sound that an edit list hides, beyond the encoder's own lead-in."""
        if packet.pts is None or packet.dts is None:
            return True
        if packet.is_discard and not -_LEAD_IN_SECONDS < packet.pts * packet.time_base <= 0:
            return False
        index, time_base = packet.stream.index, packet.time_base
        shift = round(self._start / time_base)
        packet.pts, packet.dts = packet.pts - shift, packet.dts - shift
        for ready in self._filter.filter(packet) if index == self._video.index else [packet]:
            ready.stream, ready.time_base = self._streams[index], time_base
            self._output.mux(ready)
        return True
