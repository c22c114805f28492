"""Taking a file in, and what its owner may then do with it."""

import contextlib
import math
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import IO

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from msgspec import UNSET, UnsetType

import outbox
from attachments import conversion, files, formats, limits, media, public_copies
from attachments.converter import PREVIEW, SOURCE, Converted, Refusal
from attachments.events import AttachmentsDiscarded, TweetMediaChanged, VideoUploaded
from attachments.media import Focus, Media
from attachments.models import Attachment, State, Type, Use
from blocklist import terms as blocklist
from core import sql
from core.errors import Code, Problem, invalid, not_found, unavailable

_CHUNK_BYTES = 2**20
# In each process: a large photo takes a core and some hundreds of megabytes.
_converters = threading.BoundedSemaphore(2)


def store(
    owner_id: int, content: IO[bytes], *, alt_text: str = "", focus: Focus | None = None
) -> Media:
    """Keep an upload, read once from where it stands. A video comes back still `processing`.

    Call it outside a transaction, as it may take seconds.
    """
    described = _description(alt_text, focus)
    _check_room(owner_id, is_video=False)  # Early, to spare the work.
    files.require_room()
    with conversion.scratch_folder() as folder:
        source_format = _receive(content, folder / SOURCE)
        attachment = _add_row(owner_id, _convert(source_format, folder), source_format, described)
        try:
            _keep(attachment, folder)
        except Exception:
            # Its owner never learns of it, so it must not count against their limit for a day.
            _abandon(attachment)
            raise
    # If it was discarded meanwhile, its removal may have come before our files did.
    if not owned_by(owner_id).filter(id=attachment.id).exists():
        public_copies.remove(attachment)
        files.delete(attachment.file, attachment.preview, attachment.source)
    return media.of(attachment)


def small_copy(content: IO[bytes]) -> tuple[bytes, str]:
    """A picture's preview and its suffix, for a caller that keeps the bytes itself."""
    with conversion.scratch_folder() as folder:
        source_format = _receive(content, folder / SOURCE)
        if source_format in formats.VIDEO:
            raise invalid("file", "This is a video. Choose a picture.")
        made = _convert(source_format, folder)
        return (folder / PREVIEW).read_bytes(), made.preview_suffix


def owned_by(owner_id: int) -> QuerySet[Attachment]:
    return Attachment.objects.filter(owner_id=owner_id).exclude(use=Use.DISCARDED)


def get(owner_id: int, attachment_id: int) -> Media:
    return media.of(_one(owned_by(owner_id), attachment_id))


def get_many(owner_id: int, attachment_ids: Sequence[int]) -> tuple[Media, ...]:
    """Those that exist, in this order."""
    found = owned_by(owner_id).in_bulk(attachment_ids)
    return tuple(media.of(found[each]) for each in attachment_ids if each in found)


def describe(
    owner_id: int,
    attachment_id: int,
    alt_text: str | UnsetType = UNSET,
    focus: Focus | UnsetType | None = UNSET,
) -> Media:
    """Change the alt text or the focal point, in the tweet too if there is one."""
    changes = _description(alt_text, focus)
    with transaction.atomic():
        attachment = _one(owned_by(owner_id).select_for_update(), attachment_id)
        for column, value in changes.items():
            setattr(attachment, column, value)
        attachment.save(update_fields=list(changes))
        if attachment.tweet_id:
            outbox.emit(TweetMediaChanged(tweet_id=attachment.tweet_id))
    return media.of(attachment)


def _one(attachments: QuerySet[Attachment], attachment_id: int) -> Attachment:
    for attachment in attachments.filter(id=attachment_id):
        return attachment
    raise not_found("upload")


def _receive(content: IO[bytes], path: Path) -> str:
    """Copy the upload to `path`, and return its format."""
    chunk = b""
    while len(chunk) < formats.HEAD_BYTES and (more := content.read(formats.HEAD_BYTES)):
        chunk += more
    if not chunk:
        raise invalid("file", "The file is empty.")
    source_format = formats.recognise(chunk)
    if source_format is None:
        raise invalid("file", f"By its content, this is not a {formats.ACCEPTED} file.")
    is_video = source_format in formats.VIDEO
    most = limits.MAX_VIDEO_BYTES if is_video else limits.MAX_IMAGE_BYTES
    with path.open("wb") as copy:
        while chunk:
            copy.write(chunk)
            if copy.tell() > most:
                reason = f"{'A video' if is_video else 'An image'} is at most {most:,} bytes."
                raise invalid("file", reason, code=Code.TOO_LARGE)
            chunk = content.read(_CHUNK_BYTES)
    return source_format


def _convert(source_format: str, folder: Path) -> Converted:
    if not _converters.acquire(timeout=limits.UPLOAD_SECONDS):
        raise unavailable("Too many uploads are being converted. Try again shortly.")
    try:
        outcome = conversion.run(
            "probe" if source_format in formats.VIDEO else "image",
            source_format,
            folder,
            seconds=limits.UPLOAD_SECONDS,
        )
    finally:
        _converters.release()
    if isinstance(outcome, Refusal):
        code = Code.TOO_LARGE if outcome.is_too_large else Code.INVALID_INPUT
        raise invalid("file", outcome.reason, code=code)
    return outcome


def _add_row(
    owner_id: int, made: Converted, source_format: str, described: dict[str, object]
) -> Attachment:
    is_video = source_format in formats.VIDEO
    with transaction.atomic():
        sql.execute(
            "SELECT pg_advisory_xact_lock(hashtextextended('uploads', %(owner)s))", owner=owner_id
        )
        _check_room(owner_id, is_video=is_video)
        return Attachment.objects.create(
            owner_id=owner_id,
            type=made.type,
            file=files.new_name(made.suffix),
            preview=files.new_name(made.preview_suffix),
            source=f"incoming/{files.new_name(source_format)}" if is_video else "",
            width=made.width,
            height=made.height,
            duration_ms=made.duration_ms,
            blurhash=made.blurhash,
            **described,
        )


def _keep(attachment: Attachment, folder: Path) -> None:
    if attachment.source:
        files.save(attachment.source, folder / SOURCE)
        with transaction.atomic():
            outbox.emit(VideoUploaded(attachment_id=attachment.id))
    else:
        files.save_converted(attachment, folder)
        with contextlib.suppress(FileNotFoundError):  # Discarded and removed just now.
            public_copies.add(attachment)
        attachment.state = State.READY
        with transaction.atomic():
            Attachment.objects.filter(id=attachment.id).update(state=State.READY)
            public_copies.review_later(attachment.id)


def _abandon(attachment: Attachment) -> None:
    with transaction.atomic():
        Attachment.objects.filter(id=attachment.id).update(use=Use.DISCARDED, alt_text="")
        outbox.emit(AttachmentsDiscarded(attachment_ids=(attachment.id,)))


def _check_room(owner_id: int, *, is_video: bool) -> None:
    unused = Attachment.objects.filter(owner_id=owner_id, use=Use.UNUSED, was_posted=False)
    _check_count(unused, limits.MAX_UNUSED, "uploads")
    if is_video:
        videos = unused.filter(type=Type.VIDEO).exclude(state=State.FAILED)
        _check_count(videos, limits.MAX_UNUSED_VIDEOS, "videos")


def _check_count(unused: QuerySet[Attachment], most: int, what: str) -> None:
    times = list(unused.values_list("created_at", flat=True))
    if len(times) >= most:
        wait = min(times) + limits.UNUSED_LIFETIME - timezone.now()
        raise Problem(
            Code.RATE_LIMITED,
            f"You hold {most} unused {what}, which is the limit. Post one, or let one expire.",
            retry_after=max(1, math.ceil(wait.total_seconds())),
        )


def _description(alt_text: str | UnsetType, focus: Focus | UnsetType | None) -> dict[str, object]:
    """The columns to write, checked."""
    columns: dict[str, object] = {}
    if alt_text is not UNSET:
        _check_alt_text(alt_text)
        columns["alt_text"] = alt_text
    if focus is not UNSET:
        if focus and not all(-1 <= each <= 1 for each in focus):
            raise invalid("focus", "Both x and y are from -1 to 1.")
        columns["focus_x"], columns["focus_y"] = focus or (None, None)
    return columns


def _check_alt_text(alt_text: str) -> None:
    if (excess := len(alt_text) - limits.MAX_ALT_TEXT) > 0:
        raise invalid(
            "alt_text", f"This is {excess} over the limit of {limits.MAX_ALT_TEXT} characters."
        )
    blocklist.check(alt_text=alt_text)
