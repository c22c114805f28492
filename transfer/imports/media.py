"""An archive's pictures and videos, which go through the same checks as any upload."""

import outbox
from attachments import limits, uploads
from attachments.media import Focus
from attachments.models import Attachment, Use
from core.errors import Code, Problem
from transfer import jobs
from transfer.models import Import
from transfer.readers import container
from transfer.readers.items import BadArchive, File, Source


def store(job: Import, source: Source, file: File) -> int | None:
    """The id of a new, unused upload. None if the file is at fault."""
    try:
        with container.reading(file.name), source.open(file.name) as content, outbox.in_bulk():
            alt_text = file.alt_text[: limits.MAX_ALT_TEXT]
            focus = Focus(*file.focus) if file.focus else None
            return uploads.store(job.user_id, content, alt_text=alt_text, focus=focus).id
    except BadArchive:
        return None
    except Problem as problem:
        if problem.code == Code.RATE_LIMITED:
            raise jobs.CannotGoOn(f"{problem.detail} Then repeat the import.") from None
        if problem.code not in (Code.INVALID_INPUT, Code.TOO_LARGE):
            raise
        return None


def attach(upload_ids: list[int], tweet_id: int) -> None:
    """Unlike `attachments.uses`, this lets pictures and videos share a tweet, as they do on X."""
    for position, upload_id in enumerate(upload_ids):
        unused = Attachment.objects.filter(id=upload_id, use=Use.UNUSED)
        unused.update(use=Use.TWEET, tweet_id=tweet_id, position=position)
