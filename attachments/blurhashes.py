"""Giving blurhashes to the uploads that release 1 stored. A migration queues the job."""

import contextlib
import shutil

from django.db import transaction

import outbox
from attachments import conversion, files, limits
from attachments.converter import PREVIEWS
from attachments.events import BlurhashesDue, TweetMediaChanged
from attachments.models import Attachment, State, Use

BATCH = 50


def fill_in(event: BlurhashesDue) -> BlurhashesDue | None:
    """One batch, newest first."""
    lacking = Attachment.objects.filter(blurhash="", state=State.READY).exclude(use=Use.DISCARDED)
    batch = list(lacking.filter(id__lt=event.below_id).order_by("-id")[:BATCH])
    if not batch:
        return None
    for name, blurhash in _computed(batch).items():
        with transaction.atomic():
            # Read again under a lock, because it may have been posted meanwhile.
            if upload := lacking.select_for_update().filter(id=int(name)).first():
                lacking.filter(id=upload.id).update(blurhash=blurhash)
                if upload.tweet_id:
                    outbox.emit(TweetMediaChanged(tweet_id=upload.tweet_id))
    return BlurhashesDue(below_id=batch[-1].id)


def _computed(batch: list[Attachment]) -> dict[str, str]:
    with conversion.scratch_folder() as folder:
        (folder / PREVIEWS).mkdir()
        for upload in batch:
            with (
                contextlib.suppress(FileNotFoundError),
                files.open_file(upload.preview) as stored,
                (folder / PREVIEWS / str(upload.id)).open("wb") as copy,
            ):
                shutil.copyfileobj(stored, copy)
        if not any((folder / PREVIEWS).iterdir()):
            return {}
        return conversion.blurhashes(folder, seconds=limits.TRANSCODE_SECONDS)
