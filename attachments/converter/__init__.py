"""The program that decodes uploads. Only it imports Pillow and PyAV, and it never loads Django.

`attachments.conversion` runs it in a folder that holds SOURCE. It leaves its answer in OUTCOME,
and what it has made in FILE and PREVIEW.
"""

from typing import Literal

import msgspec

SOURCE, FILE, PREVIEW, OUTCOME = "source", "file", "preview", "outcome.json"
PREVIEWS = "previews"  # For the task "blurhash", a folder that stands in for SOURCE.
# The exit status when there was no room for them.
DISK_FULL = 74

Task = Literal["image", "probe", "transcode", "blurhash"]


class Converted(msgspec.Struct, frozen=True, tag=True):
    type: Literal["image", "gif", "video"] = msgspec.field(name="kind")
    width: int
    height: int
    suffix: str
    preview_suffix: str
    duration_ms: int | None = None
    blurhash: str = ""


class Blurhashes(msgspec.Struct, frozen=True, tag=True):
    by_name: dict[str, str]


class Refusal(msgspec.Struct, frozen=True, tag=True):
    reason: str
    is_too_large: bool = False


class Refused(Exception):
    """The file is at fault, and the message tells its uploader how."""


class TooLarge(Refused):
    pass
