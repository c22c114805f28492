"""The job that transcodes an uploaded video."""

import contextlib
import shutil
from pathlib import Path

from django.db import transaction

import outbox
from attachments import conversion, files, limits, public_copies
from attachments.converter import SOURCE, Converted, Refusal
from attachments.events import TweetMediaChanged, VideoUploaded
from attachments.models import Attachment, State, Use


def transcode(event: VideoUploaded) -> None:
    wanted = Attachment.objects.filter(id=event.attachment_id).exclude(use=Use.DISCARDED)
    video = wanted.first()
    if video is None:
        return
    if video.state == State.PROCESSING:
        unfinished = wanted.filter(state=State.PROCESSING)
        files.require_room()
        with conversion.scratch_folder() as folder:
            outcome = _convert(video, folder)
            if isinstance(outcome, Converted) and unfinished.exists():
                files.save_converted(video, folder)
                with contextlib.suppress(FileNotFoundError):  # Discarded and removed just now.
                    public_copies.add(video)
        with transaction.atomic():
            # Read again under a lock, because it may have been posted meanwhile.
            if current := unfinished.select_for_update().first():
                _finish(current, outcome)
    # If it was discarded meanwhile, the removal job may have run before we saved these files.
    if not wanted.exclude(state=State.FAILED).exists():
        public_copies.remove(video)
        files.delete(video.file, video.preview)
    files.delete(video.source)
    wanted.update(source="")


def _convert(video: Attachment, folder: Path) -> Converted | Refusal:
    conversion.remove_stale_scratch()
    try:
        with files.open_file(video.source) as stored, (folder / SOURCE).open("wb") as copy:
            shutil.copyfileobj(stored, copy)
    except FileNotFoundError:
        return Refusal("The upload is missing from the storage. Send it again.")
    demuxer = video.source.rpartition(".")[2]
    return conversion.run("transcode", demuxer, folder, seconds=limits.TRANSCODE_SECONDS)


def _finish(video: Attachment, outcome: Converted | Refusal) -> None:
    if isinstance(outcome, Refusal):
        video.state, video.error = State.FAILED, outcome.reason
    else:
        video.state, video.blurhash = State.READY, outcome.blurhash
    video.save(update_fields=["state", "error", "blurhash"])
    public_copies.review_later(video.id)
    if video.tweet_id:
        outbox.emit(TweetMediaChanged(tweet_id=video.tweet_id))
