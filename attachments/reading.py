"""Finding stored files: to serve one, to export an account's, or to keep a copy of a tweet's."""

from collections.abc import Iterator
from typing import IO, NamedTuple

from django.core.files import File
from django.core.files.storage import Storage

from attachments import files, media, uploads
from attachments.media import Media
from attachments.models import Attachment, State, Use
from core import sql

_HOLDER = """
    SELECT owner_id, tweet_id FROM attachments_attachment
    WHERE (file = %(name)s OR preview = %(name)s) AND state = 'ready' AND use <> 'discarded'
"""


class Holder(NamedTuple):
    owner_id: int
    tweet_id: int | None


def holder_of(name: str) -> Holder | None:
    """Whose a file is, if it is one that may be served."""
    rows = sql.rows(_HOLDER, name=name) if files.PUBLIC_NAME.fullmatch(name) else []
    return Holder(*rows[0]) if rows else None


def in_use_by(owner_id: int) -> Iterator[Attachment]:
    """The finished files of an account's tweets and profile, oldest first."""
    kept = uploads.owned_by(owner_id).filter(state=State.READY).exclude(use=Use.UNUSED)
    after = 0
    while page := list(kept.filter(id__gt=after).order_by("id")[:500]):
        yield from page
        after = page[-1].id


def open_original(item: Attachment | Media) -> IO[bytes]:
    """The full-size file. The bytes that were uploaded, with their metadata, are not kept."""
    return files.open_file(item.file)


def copy_of_tweet(tweet_id: int, storage: Storage, folder: str) -> list[tuple[Media, str]]:
    """Copy a tweet's files, and return each with its name in `storage`. They outlive the tweet.

    A video that is still processing is copied as it was uploaded.
    """
    attachments = Attachment.objects.filter(tweet_id=tweet_id, use=Use.TWEET)
    copies = []
    for each in attachments.exclude(state=State.FAILED).order_by("position"):
        name = each.file if each.state == State.READY else each.source
        with files.open_file(name) as content:
            copy = storage.save(f"{folder}/{name.rpartition('/')[2]}", File(content))
        copies.append((media.of(each), copy))
    return copies
