"""Keeping a deleted tweet's files as unused uploads, so that its author can post them again.

They keep their ids and move to new addresses: those that readers were given must stop working.
"""

import contextlib
import logging
from collections.abc import Iterator, Mapping

from django.db import transaction
from django.db.models.functions import Now

from attachments import files, public_copies, removal
from attachments.models import Attachment, State, Use
from core.outages import is_outage

log = logging.getLogger(__name__)

# By the id of an upload: a row that holds the names of its copies, so that none is orphaned.
Copies = Mapping[int, Attachment]


@contextlib.contextmanager
def copies_of(owner_id: int, tweet_id: int) -> Iterator[Copies]:
    """Enter this outside a transaction, as it may take seconds. What is not used is discarded."""
    shown = Attachment.objects.filter(owner_id=owner_id, tweet_id=tweet_id, use=Use.TWEET)
    holders = {each: _holder_for(each) for each in shown.filter(state=State.READY)}
    try:
        yield {each.id: holder for each, holder in holders.items() if _copy(each, holder)}
    finally:
        if holders:
            with transaction.atomic():
                removal.discard(Attachment.objects.filter(id__in=[h.id for h in holders.values()]))


def detach(tweet_id: int, copies: Copies) -> None:
    """In the transaction that deletes the tweet. A video in processing has not been served yet."""
    shown = Attachment.objects.filter(tweet_id=tweet_id, use=Use.TWEET)
    for each in shown.select_for_update().order_by("id"):
        if each.id in copies:
            _swap_names(each, copies[each.id])
        elif each.state != State.PROCESSING:
            continue
        Attachment.objects.filter(id=each.id).update(
            use=Use.UNUSED, tweet_id=None, position=0, was_posted=True, created_at=Now()
        )
        public_copies.review_later(each.id)


def _holder_for(attachment: Attachment) -> Attachment:
    """It looks like an upload that was never stored, and so is discarded after a crash."""
    return Attachment.objects.create(
        owner_id=attachment.owner_id,
        type=attachment.type,
        file=files.new_name(attachment.file.rpartition(".")[2]),
        preview=files.new_name(attachment.preview.rpartition(".")[2]),
        width=attachment.width,
        height=attachment.height,
    )


def _copy(attachment: Attachment, holder: Attachment) -> bool:
    """False if the storage is full or away. Deleting the tweet matters more."""
    try:
        files.copy(attachment.file, holder.file)
        files.copy(attachment.preview, holder.preview)
        public_copies.add(holder)
    except Exception as error:
        if not (isinstance(error, OSError) or is_outage(error)):
            raise
        log.warning("Upload %s could not be kept for a redraft: %s", attachment.id, error)
        return False
    return True


def _swap_names(attachment: Attachment, holder: Attachment) -> None:
    """The holder is deleted and made again, because no two rows may share a name."""
    Attachment.objects.filter(id=holder.id).delete()
    Attachment.objects.filter(id=attachment.id).update(file=holder.file, preview=holder.preview)
    holder.file, holder.preview = attachment.file, attachment.preview
    holder.save(force_insert=True)
