"""What a picture's values mean, and turning them into sRGB."""

import contextlib
import functools
import io
import math
import struct
from dataclasses import dataclass
from typing import NamedTuple

from PIL import Image, ImageCms

from attachments.converter import icc

_PQ, _HLG = 16, 18

_D65, _C = (0.3127, 0.329), (0.31, 0.316)
_P3 = (0.68, 0.32, 0.265, 0.69, 0.15, 0.06)
_SRGB = (*_D65, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06)
_NTSC = (*_D65, 0.63, 0.34, 0.31, 0.595, 0.155, 0.07)
# By their numbers in ITU-T H.273. Any other is taken for sRGB's.
_PRIMARIES = {
    4: (*_C, 0.67, 0.33, 0.21, 0.71, 0.14, 0.08),
    5: (*_D65, 0.64, 0.33, 0.29, 0.6, 0.15, 0.06),
    6: _NTSC,
    7: _NTSC,
    8: (*_C, 0.681, 0.319, 0.243, 0.692, 0.145, 0.049),
    9: (*_D65, 0.708, 0.292, 0.17, 0.797, 0.131, 0.046),
    10: (1 / 3, 1 / 3, 1, 0, 0, 1, 0, 0),
    11: (0.314, 0.351, *_P3),
    12: (*_D65, *_P3),
    22: (*_D65, 0.63, 0.34, 0.295, 0.605, 0.155, 0.077),
}

_HDR_WHITE_NITS = 203  # ITU-R BT.2408.
_KNEE = 0.5  # Of white. Light up to here is kept, and all above it shares what room is left.
_FULL_RANGE = [min(255, max(0, round((value - 16) * 255 / 219))) for value in range(256)]


def _srgb(value: float) -> float:
    return value / 12.92 if value <= 0.04045 else math.pow((value + 0.055) / 1.055, 2.4)


def _pq(value: float) -> float:
    root = math.pow(value, 32 / 2523)
    ratio = max(0, root - 107 / 128) / (2413 / 128 - 2392 / 128 * root)
    return _tone_mapped(10_000 * math.pow(ratio, 8192 / 1305))


def _hlg(value: float) -> float:
    if value <= 0.5:
        scene = value * value / 3
    else:
        scene = (math.exp((value - 0.55991073) / 0.17883277) + 0.28466892) / 12
    return _tone_mapped(1000 * math.pow(scene, 1.2))


def _tone_mapped(nits: float) -> float:
    light = nits / _HDR_WHITE_NITS
    over = max(0, light - _KNEE)
    return light - over * over / (over + 1 - _KNEE)


def _power(gamma: float) -> icc.Curve:
    return lambda value: math.pow(value, gamma)


# Any other is taken for sRGB's, as are the camera curves of BT.709 and its kin: a screen does not
# invert those.
_CURVES: dict[int, icc.Curve] = {
    4: _power(2.2),
    5: _power(2.8),
    8: _power(1),
    9: lambda value: value and math.pow(10, 2 * (value - 1)),
    10: lambda value: value and math.pow(10, 2.5 * (value - 1)),
    _PQ: _pq,
    17: lambda value: 52.37 / 48 * math.pow(value, 2.6),
    _HLG: _hlg,
}


class Cicp(NamedTuple):
    """The code points of ITU-T H.273: `nclx` in HEIC and AVIF, and `cICP` in PNG."""

    primaries: int
    transfer: int
    is_full_range: bool

    @property
    def is_hdr(self) -> bool:
        return self.transfer in (_PQ, _HLG)

    def profile(self) -> bytes | None:
        return _profile(_PRIMARIES.get(self.primaries, _SRGB), _CURVES.get(self.transfer, _srgb))


@dataclass(frozen=True)
class Space:
    """The default is sRGB."""

    profile: bytes | None = None
    is_narrow_range: bool = False

    def to_srgb(self, image: Image.Image) -> Image.Image:
        """From L, RGB or CMYK, to RGB."""
        if self.is_narrow_range:
            image = image.point(_FULL_RANGE * len(image.getbands()))
        for mode in dict.fromkeys([image.mode, image.mode.replace("L", "RGB")]):
            if self.profile and (transform := _transform(self.profile, mode)):
                return transform.apply(image if mode == image.mode else image.convert(mode))
        return image.convert("RGB")


def of_gamma(gamma: float | None, chromaticities: icc.Chromaticities | None) -> Space:
    """For PNG's gAMA and cHRM. Programs write a gamma of 1/2.2 when they mean sRGB."""
    curve = _power(1 / gamma) if gamma and abs(gamma * 2.2 - 1) > 0.01 else _srgb
    return Space(_profile(chromaticities or _SRGB, curve))


def _profile(chromaticities: icc.Chromaticities, curve: icc.Curve) -> bytes | None:
    if curve is _srgb and math.dist(chromaticities, _SRGB) < 0.001:
        return None
    with contextlib.suppress(ArithmeticError, struct.error):  # They span no colours.
        return icc.profile(chromaticities, curve)
    return None


@functools.lru_cache(maxsize=2)  # For the frames of an animation.
def _transform(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    srgb = ImageCms.createProfile("sRGB")
    try:
        return ImageCms.buildTransform(io.BytesIO(profile), srgb, mode, "RGB")
    except ImageCms.PyCMSError:
        return None  # Browsers, too, ignore a profile that is damaged or does not fit the image.
