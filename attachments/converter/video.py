"""Video: checked when it is uploaded, then made into H.264 and AAC with none of its metadata."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import av
from av.container import InputContainer
from msgspec.structs import replace

from attachments import limits
from attachments.converter import FILE, SOURCE, Converted, Refused, TooLarge, blurring, images
from attachments.converter.tracks import PictureTrack, SoundTrack, upright_size

_CODECS = {"h264", "hevc", "vp8", "vp9", "av1", "mpeg4", "h263", "prores", "mjpeg"}
# FFmpeg is handed an open file, and may open nothing else, whatever that file refers to.
_NO_REFERENCES = {"protocol_whitelist": "none", "enable_drefs": "0"}
# Encoders pad a recording, so it is a little longer than its maker was shown.
_SLACK_SECONDS = 0.5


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
    with (
        _source(folder, demuxer) as source,
        av.open(folder / FILE, "w", "mp4", container_options={"movflags": "faststart"}) as output,
    ):
        picture = PictureTrack(output, source.video, source.first_frame, source.start)
        sound = SoundTrack(output, source.start) if source.audio else None
        reached = 0.0
        for packet in source.container.demux([s for s in (source.video, source.audio) if s]):
            reached = max(reached, _end_of(packet) - source.start)
            _check_length(reached)  # The header may have lied.
            for frame in packet.decode():
                if isinstance(frame, av.VideoFrame):
                    picture.add(frame)
                elif sound and isinstance(frame, av.AudioFrame):
                    sound.add(frame)
        if reached < 0.9 * source.seconds - 1:
            raise Refused(f"The file ends after {reached:.0f} of its {source.seconds:.0f} seconds.")
        picture.finish()
        if sound:
            sound.finish()
        made = source.describe()
    with av.open(folder / FILE, format="mp4") as result:
        poster = next(result.decode(video=0)).to_image()  # type: ignore[no-untyped-call]
    images.save_preview(poster, folder)
    return replace(made, blurhash=blurring.of_picture(poster))


@contextmanager
def _source(folder: Path, demuxer: str) -> Iterator[_Source]:
    # Opened twice, as a browser's recording has no index by which to seek back.
    with _open(folder, demuxer) as container:
        start, seconds = _span(container)
        _check_length(seconds)
    with _open(folder, demuxer) as container:
        first_frame = next(container.decode(_video_of(container)))
    with _open(folder, demuxer) as container:
        yield _Source(
            container, _video_of(container), _audio_of(container), first_frame, start, seconds
        )


@contextmanager
def _open(folder: Path, demuxer: str) -> Iterator[InputContainer]:
    with (
        (folder / SOURCE).open("rb") as file,
        av.open(
            file, "r", demuxer, container_options=_NO_REFERENCES, metadata_errors="ignore"
        ) as container,
    ):
        yield container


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
    return next(iter(playable), None)


def _span(container: InputContainer) -> tuple[float, float]:
    """When the recording starts, and how long it lasts."""
    start = (container.start_time or 0) / av.time_base
    if container.duration:
        declared = container.duration / av.time_base
        # Matroska declares when it ends, and MP4 how long it lasts.
        is_end = "matroska" in container.format.name and declared > start
        return start, declared - start if is_end else declared
    return start, max(map(_end_of, container.demux()), default=start) - start


def _end_of(packet: "av.Packet[Any]") -> float:
    if packet.pts is None or packet.time_base is None or packet.is_discard:
        return 0
    return float((packet.pts + (packet.duration or 0)) * packet.time_base)


def _check_length(seconds: float) -> None:
    if seconds > limits.MAX_VIDEO_SECONDS + _SLACK_SECONDS:
        raise TooLarge(
            f"This runs to {seconds:.0f} seconds, and the limit is {limits.MAX_VIDEO_SECONDS}."
        )
