"""Removing uploads: at once for readers, and from the storage by a worker."""

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now

import outbox
from attachments import files, limits, public_copies, uploads
from attachments.events import AttachmentsDiscarded
from attachments.models import Attachment, State, Use
from core.errors import Code, Problem
from outbox.models import Job

BATCH = 100


def discard(attachments: QuerySet[Attachment]) -> int:
    """Discard up to a batch of these, and return how many.

    The caller must invalidate the cached tweets and profiles that show these files.
    """
    with transaction.atomic(savepoint=False):
        kept = attachments.exclude(use=Use.DISCARDED).select_for_update()
        ids = tuple(kept.values_list("id", flat=True)[:BATCH])
        if ids:
            Attachment.objects.filter(id__in=ids).update(use=Use.DISCARDED, alt_text="")
            outbox.emit(AttachmentsDiscarded(attachment_ids=ids))
            public_copies.review_later(*ids)  # Sooner than the busy media queue might.
    return len(ids)


def discard_unused(owner_id: int, attachment_id: int) -> None:
    uploads.get(owner_id, attachment_id)
    if not discard(uploads.owned_by(owner_id).filter(id=attachment_id, use=Use.UNUSED)):
        raise Problem(Code.INVALID_INPUT, "This upload is in use, so it cannot be deleted.")


def discard_of_owner(owner_id: int) -> int:
    """For a deleted account. Call it until it returns 0."""
    return discard(uploads.owned_by(owner_id))


def discard_expired() -> None:
    """The relay runs this and must not wait for the storage, so a worker deletes the files."""
    expired = Now() - limits.UNUSED_LIFETIME
    discard(Attachment.objects.filter(use=Use.UNUSED, created_at__lt=expired))
    _discard_never_stored()


def _discard_never_stored() -> None:
    """Their owners were never told of them, so they must not count against a limit for a day."""
    unfinished = Attachment.objects.filter(
        use=Use.UNUSED, state=State.PROCESSING, created_at__lt=Now() - limits.STORING_TIME
    )
    if ids := set(unfinished.values_list("id", flat=True)):
        jobs = Job.objects.filter(event__has_key="attachment_id")
        waiting = set(jobs.values_list("event__attachment_id", flat=True))
        discard(unfinished.filter(id__in=ids - waiting))


def remove_files(event: AttachmentsDiscarded) -> None:
    discarded = Attachment.objects.filter(id__in=event.attachment_ids, use=Use.DISCARDED)
    for each in discarded:
        public_copies.remove(each)
        files.delete(each.file, each.preview, each.source)
    discarded.delete()
