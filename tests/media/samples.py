"""Files as cameras, phones and browsers save them, made on the spot."""

import functools
import io
import math
import struct
from fractions import Fraction

import av
import pillow_heif
from PIL import ExifTags, Image

pillow_heif.register_heif_opener()

RED, GREEN, BLUE, WHITE = (255, 0, 0), (0, 255, 0), (0, 0, 255), (255, 255, 255)
UPRIGHT = [RED, GREEN, BLUE, WHITE]
SECRET = "51.5007N-0.1246W"


def quarters(size=(96, 64), colours=UPRIGHT):
    """A picture whose corners tell how it has been turned."""
    small = Image.new("RGB", (2, 2))
    small.putdata(colours)
    return small.resize(size, Image.Resampling.NEAREST)


def corners(picture):
    picture = picture.convert("RGB")
    width, height = picture.size
    found = [picture.getpixel((width * x // 4, height * y // 4)) for y in (1, 3) for x in (1, 3)]
    return [tuple(255 if v > 225 else 0 if v < 30 else v for v in colour) for colour in found]


def encode(picture, kind, **options):
    file = io.BytesIO()
    picture.save(file, kind, **options)
    return file.getvalue()


def photo(kind="JPEG", *, orientation=1, picture=None):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    exif[ExifTags.Base.Artist] = SECRET
    exif.get_ifd(ExifTags.IFD.GPSInfo)[ExifTags.GPS.GPSMapDatum] = SECRET
    xmp = f"<x:xmpmeta xmlns:x='adobe:ns:meta/'>{SECRET}</x:xmpmeta>".encode()
    return encode(picture or quarters(), kind, exif=exif.tobytes(), xmp=xmp, comment=SECRET)


def animation(kind="GIF", size=(40, 30), **options):
    first, *rest = (Image.new("RGB", size, colour) for colour in (RED, GREEN, BLUE))
    return encode(
        first, kind, save_all=True, append_images=rest, duration=[50, 100, 200], loop=0, **options
    )


class _Stream(io.BytesIO):
    def seekable(self):
        return False


@functools.cache
def video(
    container="mp4",
    codec="libx264",
    *,
    sound="aac",
    layout="mono",
    size=(96, 64),
    frames=10,
    rate=10,
    pixels="yuv420p",
    rotation=0,
    mirrored=False,
    aspect=None,
    curve=None,
    colours=UPRIGHT,
    is_live=False,
):
    """`is_live` writes as a browser's recorder does: with no duration and no index."""
    file = _Stream() if is_live else io.BytesIO()
    with av.open(file, "w", container) as output:
        output.metadata.update(location="+51.5007-000.1246/", title=SECRET)
        track = codec and output.add_stream(codec, rate)
        audio = sound and output.add_stream(sound, 48_000, layout=layout)
        if track:
            track.width, track.height, track.pix_fmt = *size, pixels
            track.options = {"x265-params": "log-level=none"} if codec == "libx265" else {}
            context = track.codec_context
            if rotation or mirrored:
                track.set_display_rotation(rotation, hflip=mirrored)
            if aspect:
                context.sample_aspect_ratio = aspect
            if curve:  # In BT.2020's primaries and matrix.
                context.color_trc, context.color_primaries, context.colorspace = curve, 9, 9
            picture = quarters(size, colours)
            for number in range(frames):
                frame = av.VideoFrame.from_image(picture)
                frame.pts, frame.time_base = number, Fraction(1, rate)
                output.mux(track.encode(frame))
            output.mux(track.encode(None))
        if audio:
            count = 48_000 * frames // rate
            tone = av.AudioFrame("s16", "mono", count)
            samples = (int(9000 * math.sin(n / 10)) for n in range(count))
            tone.planes[0].update(struct.pack(f"{count}h", *samples))
            tone.sample_rate, tone.pts = 48_000, 0
            output.mux(audio.encode(tone) + audio.encode(None))
    return file.getvalue()
