"""Files in Django's default storage, which need not be a local disk."""

import re
import secrets
from pathlib import Path
from typing import IO, NamedTuple

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from attachments.converter import FILE, PREVIEW
from attachments.disk_storage import DiskStorage
from attachments.models import Attachment
from core import sql

CONTENT_TYPES = {
    "jpg": "image/jpeg",
    "png": "image/png",
    "gif": "image/gif",
    "webp": "image/webp",
    "mp4": "video/mp4",
}
PUBLIC_NAME = re.compile(rf"[0-9a-f]{{2}}/[0-9a-f]{{32}}\.({'|'.join(CONTENT_TYPES)})")
# A file never changes, but it can be withdrawn.
CACHING = "max-age=60, must-revalidate"

_OWNER = """
    SELECT owner_id, tweet_id FROM attachments_attachment
    WHERE (file = %(name)s OR preview = %(name)s) AND state = 'ready' AND use <> 'discarded'
"""


class Owner(NamedTuple):
    user_id: int
    tweet_id: int | None


def owner_of(name: str) -> Owner | None:
    """None unless the name is that of a finished upload, or of its preview."""
    rows = sql.rows(_OWNER, name=name) if PUBLIC_NAME.fullmatch(name) else []
    return Owner(*rows[0]) if rows else None


def new_name(suffix: str) -> str:
    """Unguessable. Spread over 256 folders, so that no folder grows too large."""
    return f"{secrets.token_hex(1)}/{secrets.token_hex(16)}.{suffix}"


def url(name: str) -> str:
    return f"{settings.MEDIA_URL}{name}"


def open_file(name: str) -> IO[bytes]:
    return default_storage.open(name, "rb")


def size(name: str) -> int:
    """No upload is empty, so an empty file is one that was lost."""
    if found := default_storage.size(name):
        return found
    raise FileNotFoundError(name)


def require_room() -> None:
    """Fail before the work of making a file that could not be stored."""
    if isinstance(default_storage, DiskStorage):
        default_storage.require_room()


def save(name: str, path: Path) -> None:
    with path.open("rb") as content:
        stored = default_storage.save(name, File(content))
    if stored != name:  # The storage would not overwrite what an interrupted attempt had left.
        delete(stored, name)
        save(name, path)


def copy(name: str, new_name: str) -> None:
    with open_file(name) as content:
        default_storage.save(new_name, File(content))


def save_converted(attachment: Attachment, folder: Path) -> None:
    save(attachment.file, folder / FILE)
    save(attachment.preview, folder / PREVIEW)


def delete(*names: str) -> None:
    for name in filter(None, names):
        default_storage.delete(name)
