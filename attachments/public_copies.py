"""The public bucket, if there is one. A CDN serves it without asking Twite, so it holds copies of
just those files that Twite itself would serve."""

import logging
from collections.abc import Callable
from typing import TYPE_CHECKING, cast

from django.conf import settings
from django.core.files.storage import storages
from django.db import transaction

import outbox
from attachments.events import CopiesDue
from attachments.models import Attachment, State, Use
from core import sql

if TYPE_CHECKING:
    from attachments.s3 import Bucket, PublicBucket

log = logging.getLogger(__name__)

# Advisory, so that a slow bucket holds up no write to the row.
_LOCK = "SELECT pg_advisory_xact_lock(hashtextextended('public copies', %(id)s))"


def are_kept() -> bool:
    return "public" in settings.STORAGES


def add(attachment: Attachment) -> None:
    """Before a new upload's address is given out. Follow it with `review_later`."""
    if are_kept():
        for name in (attachment.file, attachment.preview):
            bucket().copy_from(cast("Bucket", storages["default"]), name)


def review_later(*attachment_ids: int) -> None:
    """Call it in the transaction that may change whether these can be served."""
    if are_kept() and attachment_ids:
        outbox.emit(CopiesDue(attachment_ids=attachment_ids))


def review(attachment_id: int, is_withdrawn: Callable[[int, int | None], bool]) -> None:
    """Add or remove the copies, as Postgres says. The lock keeps a stale review from winning."""
    with transaction.atomic():
        _lock(attachment_id)
        found = Attachment.objects.filter(id=attachment_id).first()
        if found is None:
            return
        if found.use == Use.DISCARDED or is_withdrawn(found.owner_id, found.tweet_id):
            remove(found)
        elif found.state == State.READY:
            try:
                add(found)
            except FileNotFoundError:
                log.warning("Upload %s is missing from the storage", found.id)


def remove(attachment: Attachment) -> None:
    """Delete the copies. A later review restores them, unless the upload is discarded or failed."""
    if are_kept():
        with transaction.atomic():
            _lock(attachment.id)
            for name in (attachment.file, attachment.preview):
                bucket().delete(name)


def bucket() -> "PublicBucket":
    return cast("PublicBucket", storages["public"])


def _lock(attachment_id: int) -> None:
    sql.allow_pauses()  # A copy that outlived its lock could undo a withdrawal.
    sql.execute(_LOCK, id=attachment_id)
