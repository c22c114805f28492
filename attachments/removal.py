"""Removing uploads: at once for readers, and from the storage by a worker."""

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

import outbox
from attachments import files, limits, public_copies, uploads
from attachments.events import AttachmentsDiscarded
from attachments.models import Attachment, Use

BATCH = 100


def discard(attachments: QuerySet[Attachment]) -> int:
    """Discard up to a batch of these, and say how many. Refreshing what shows them is yours."""
    with transaction.atomic(savepoint=False):
        kept = attachments.exclude(use=Use.DISCARDED).select_for_update()
        ids = tuple(kept.values_list("id", flat=True)[:BATCH])
        if ids:
            Attachment.objects.filter(id__in=ids).update(use=Use.DISCARDED, alt_text="")
            outbox.emit(AttachmentsDiscarded(attachment_ids=ids))
            public_copies.review_later(*ids)  # The media worker may be minutes into a video.
    return len(ids)


def discard_of_owner(owner_id: int) -> int:
    """For an account that is going. Call it until it returns 0."""
    return discard(uploads.owned_by(owner_id))


def discard_expired() -> None:
    """A chore of the relay, so it leaves the storage to a worker."""
    expired = Now() - limits.UNUSED_LIFETIME
    discard(Attachment.objects.filter(use=Use.UNUSED, created_at__lt=expired))


def remove_files(event: AttachmentsDiscarded) -> None:
    discarded = Attachment.objects.filter(id__in=event.attachment_ids, use=Use.DISCARDED)
    for each in discarded:
        public_copies.remove(each)
        files.delete(each.file, each.preview, each.source)
    discarded.delete()
