"""Video: checked when it is uploaded, then made into H.264 and AAC with none of its metadata."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer, OutputContainer
from msgspec.structs import replace

from attachments import limits
from attachments.converter import (
    FILE,
    SOURCE,
    Converted,
    Refused,
    TooLarge,
    blurring,
    copying,
    demuxing,
    images,
    timing,
)
from attachments.converter.tracks import PictureTrack, SoundTrack, upright_image, upright_size

_CODECS = {"h264", "hevc", "vp8", "vp9", "av1", "mpeg4", "h263", "prores", "mjpeg"}
# Encoders pad a recording, so it is a little longer than its maker was shown.
_SLACK_SECONDS = 0.5
_COPY_TOLERANCE_SECONDS = 0.05


@dataclass(frozen=True)
class _Source:
    container: InputContainer
    video: av.VideoStream
    audio: av.AudioStream | None
    first_frame: av.VideoFrame
    start: float
    seconds: float

    def describe(self) -> Converted:
        width, height = upright_size(self.video, self.first_frame)
        return Converted("video", width, height, "mp4", "jpg", round(self.seconds * 1000))


def probe(folder: Path, demuxer: str) -> Converted:
    """What `transcode` will make, at the cost of decoding one frame."""
    with _source(folder, demuxer) as source:
        return source.describe()


def transcode(folder: Path, demuxer: str) -> Converted:
    with _source(folder, demuxer) as source:
        with demuxing.opened(folder / SOURCE, demuxer) as container:
            pace = timing.pace(container, _video_of(container), source.start + source.seconds)
        may_copy = demuxer == "mov" and copying.is_possible(
            source.video, source.audio, source.first_frame, pace, source.seconds
        )
        is_copied = may_copy and _copy(source, folder)
    with _source(folder, demuxer) as source:
        if not is_copied:
            _encode(source, folder, is_steady=pace.is_steady)
        made = source.describe()
    with av.open(folder / FILE, format="mp4") as result:
        poster = upright_image(next(result.decode(video=0)))
    images.save_preview(poster, folder)
    return replace(made, blurhash=blurring.of_picture(poster))


def _encode(source: _Source, folder: Path, *, is_steady: bool) -> None:
    with _output(folder) as output:
        picture = PictureTrack(
            output, source.video, source.first_frame, source.start, is_steady=is_steady
        )
        sound = SoundTrack(output, source.start) if source.audio else None
        for packet in _packets(source, folder):
            for frame in packet.decode():
                if isinstance(frame, av.VideoFrame):
                    picture.add(frame)
                elif sound and isinstance(frame, av.AudioFrame):
                    sound.add(frame)
        picture.finish(source.seconds)
        if sound:
            sound.finish()


def _copy(source: _Source, folder: Path) -> bool:
    """Every frame is still decoded, as a check. False if the file must be encoded after all."""
    shape = source.first_frame.width, source.first_frame.height, source.first_frame.format.name
    try:
        with _output(folder) as output:
            copy = copying.Copy(output, source.video, source.audio, source.start)
            for packet in _packets(source, folder):
                for frame in packet.decode():
                    is_picture = isinstance(frame, av.VideoFrame)
                    if is_picture and (frame.width, frame.height, frame.format.name) != shape:
                        return False
                if not copy.add(packet):
                    return False
        with demuxing.opened(folder / FILE, "mov") as result:
            return abs(timing.span(result)[1] - source.seconds) < _COPY_TOLERANCE_SECONDS
    except av.FFmpegError:
        return False  # If the file is at fault, encoding it will say so.


def _packets(source: _Source, folder: Path) -> Iterator["av.Packet[Any]"]:
    reached = 0.0
    for packet in source.container.demux([s for s in (source.video, source.audio) if s]):
        reached = max(reached, timing.end_of(packet) - source.start)
        _check_length(reached)  # The header may have lied.
        yield packet
    is_short = reached < 0.9 * source.seconds - 1
    if is_short and not timing.is_whole(folder / SOURCE, source.container, source.video):
        raise Refused(f"The file ends after {reached:.0f} of its {source.seconds:.0f} seconds.")


def _output(folder: Path) -> OutputContainer:
    return av.open(folder / FILE, "w", "mp4", container_options={"movflags": "faststart"})


@contextmanager
def _source(folder: Path, demuxer: str) -> Iterator[_Source]:
    # Opened afresh for each pass, as a browser's recording has no index by which to seek back.
    with demuxing.opened(folder / SOURCE, demuxer) as container:
        start, seconds = timing.span(container)
        _check_length(seconds)
    with demuxing.opened(folder / SOURCE, demuxer) as container:
        first_frame = next(container.decode(_video_of(container)))
    with demuxing.opened(folder / SOURCE, demuxer) as container:
        yield _Source(
            container, _video_of(container), _audio_of(container), first_frame, start, seconds
        )


def _video_of(container: InputContainer) -> av.VideoStream:
    cover_art = av.stream.Disposition.attached_pic
    stream = next((s for s in container.streams.video if not s.disposition & cover_art), None)
    if stream is None:
        raise Refused("The file has no video in it.")
    decoder = stream.codec_context
    if decoder is None or decoder.codec.canonical_name not in _CODECS:
        raise Refused(f"The video's codec is not one of {', '.join(sorted(_CODECS))}.")
    if decoder.width * decoder.height > limits.MAX_VIDEO_PIXELS:
        raise TooLarge(
            f"This video is {decoder.width} by {decoder.height}, "
            f"and a frame has at most {limits.MAX_VIDEO_PIXELS:,} pixels."
        )
    # For frames that grow later on. Decoders count their padding too.
    decoder.options = {"max_pixels": str(2 * limits.MAX_VIDEO_PIXELS)}
    decoder.thread_type = "AUTO"
    return stream


def _audio_of(container: InputContainer) -> av.AudioStream | None:
    # Phones add a spatial track, which has no decoder, beside an ordinary one.
    playable = [stream for stream in container.streams.audio if stream.codec_context]
    if container.streams.audio and not playable:
        raise Refused("The video's sound is in a codec that cannot be decoded.")
    preferred = [each for each in playable if each.disposition & av.stream.Disposition.default]
    return next(iter(preferred or playable), None)


def _check_length(seconds: float) -> None:
    if seconds > limits.MAX_VIDEO_SECONDS + _SLACK_SECONDS:
        raise TooLarge(
            f"This runs to {seconds:.0f} seconds, and the limit is {limits.MAX_VIDEO_SECONDS}."
        )
