"""Animations: copied if a browser would show them rightly, and otherwise made into WebP."""

import itertools
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from PIL import Image

from attachments import limits
from attachments.converter import FILE, SOURCE, TooLarge, boxes, gif, pixels, viewing, webp
from attachments.converter.colour import Cicp, Space
from attachments.converter.viewing import View

# Browsers show a frame of at most the first many milliseconds for the second many.
_TOO_BRIEF, _INSTEAD = 10, 100
_WEBP_SIDE, _WEBP_PLAYS = 16383, 65535


class Made(NamedTuple):
    first_frame: Image.Image
    size: tuple[int, int]
    suffix: str
    duration_ms: int


def of_image(image: Image.Image, folder: Path) -> Made:
    # An APNG may begin with a picture that is only for viewers which cannot animate.
    numbers = range(bool(image.info.get("default_image")), getattr(image, "n_frames", 1))
    _check_size(len(numbers), image.size)
    view, plays = viewing.of(image, folder / SOURCE), image.info.get("loop", 0)
    durations, starts = [], []
    for number in numbers:
        image.seek(number)
        # For each frame, because a later one of a GIF can enlarge the canvas.
        _check_size(len(numbers), image.size)
        image.load()
        durations.append(image.info.get("duration", 0))
        starts.append(image.info.get("timestamp", 0))
    size = image.size
    if image.format == "AVIF":
        plays = boxes.plays(memoryview((folder / SOURCE).read_bytes()))
        # Each duration has been rounded, and the errors would add up.
        durations[:-1] = (end - start for start, end in itertools.pairwise(starts))

    def frames() -> Iterator[Image.Image]:
        for number in numbers:
            image.seek(number)
            yield pixels.plain(image.size, image.crop, view)

    if image.format == "GIF" or (image.format == "WEBP" and view == View()):
        copy = gif.without_metadata if image.format == "GIF" else webp.without_metadata
        (folder / FILE).write_bytes(copy((folder / SOURCE).read_bytes()))
        return Made(next(frames()), size, image.format.lower(), round(sum(_as_shown(durations))))
    return _encode(frames(), durations, plays, folder)


def of_heif_sequence(folder: Path) -> Made | None:
    """pillow-heif reads only stills. None if the sequence has a single frame."""
    from attachments.converter import demuxing, tracks

    with demuxing.opened(folder / SOURCE, "mov") as container:
        stream = max(container.streams.video, key=lambda each: each.frames)
        packets = (each for each in container.demux(stream) if each.size and not each.is_discard)
        times = sorted((each.pts or 0, each.duration or 0) for each in packets)
        _check_size(len(times), (stream.width, stream.height))
        tick, index = float(stream.time_base or 0) * 1000, stream.index
    if len(times) < 2:
        return None
    starts = [*(start for start, _ in times), sum(times[-1])]
    durations = [(end - start) * tick for start, end in itertools.pairwise(starts)]

    def frames() -> Iterator[Image.Image]:
        with demuxing.opened(folder / SOURCE, "mov") as container:
            stream = next(each for each in container.streams.video if each.index == index)
            # For frames that grow later on. Decoders count their padding too.
            padded = (stream.width + 128) * (stream.height + 128)
            stream.codec_context.options = {"max_pixels": str(padded)}
            for frame in container.decode(stream):
                space = Space(Cicp(frame.color_primaries, frame.color_trc, True).profile())
                image = tracks.upright_image(frame)
                yield pixels.plain(image.size, image.crop, View(space))

    plays = boxes.plays(memoryview((folder / SOURCE).read_bytes()))
    return _encode(frames(), durations, plays, folder)


class _Frames(Image.Image):
    """Gives Pillow's encoder one frame at a time, where a list would hold them all."""

    def __init__(self, first: Image.Image, rest: Iterator[Image.Image], count: int) -> None:
        super().__init__()
        self.n_frames, self._rest, self._number = count, rest, 0
        self._show(first)

    def seek(self, frame: int) -> None:
        if frame > self._number:
            self._number = frame
            self._show(next(self._rest))

    def _show(self, frame: Image.Image) -> None:
        # What Pillow asks a plugin to set.
        self.im, self._mode, self._size = frame.im, frame.mode, frame.size


def _encode(
    frames: Iterator[Image.Image], durations: list[float], plays: int, folder: Path
) -> Made:
    first, durations = next(frames), _as_shown(durations)
    if max(first.size) > _WEBP_SIDE:
        raise TooLarge(f"An animation has at most {_WEBP_SIDE:,} pixels a side.")
    loop = plays if plays <= _WEBP_PLAYS else 0
    _Frames(first, frames, len(durations)).save(
        folder / FILE, "WEBP", save_all=True, duration=durations, loop=loop
    )
    return Made(first, first.size, "webp", round(sum(durations)))


def _as_shown(durations: list[float]) -> list[float]:
    return [_INSTEAD if round(each) <= _TOO_BRIEF else each for each in durations]


def _check_size(frames: int, size: tuple[int, int]) -> None:
    if frames > limits.MAX_ANIMATION_FRAMES:
        raise TooLarge(
            f"This has {frames:,} frames, and the limit is {limits.MAX_ANIMATION_FRAMES:,}."
        )
    if frames * size[0] * size[1] > limits.MAX_ANIMATION_PIXELS:
        raise TooLarge(f"An animation has at most {limits.MAX_ANIMATION_PIXELS:,} pixels in all.")
    if size[0] * size[1] > limits.MAX_WEB_IMAGE_PIXELS:
        raise TooLarge(f"A frame has at most {limits.MAX_WEB_IMAGE_PIXELS:,} pixels.")
