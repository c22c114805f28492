"""Copies of what was reported or acted on, for moderators only. They outlive the original."""

import contextlib
import hashlib
import secrets
from datetime import timedelta
from typing import Any

import msgspec
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Q
from django.db.models.functions import Now

import outbox
from accounts.models import State, User
from attachments import files
from attachments.models import Attachment, Use
from attachments.models import State as MediaState
from moderation.events import EvidenceExpired
from moderation.models import Appeal, Case, Evidence, Outcome
from tweets.edits import versions
from tweets.models import Tweet, TweetVersion
from tweets.store import lookups

# From the last report or action, and for as long as a report or an appeal is open.
KEPT_FOR = timedelta(days=180)
_BATCH = 100
_OPTIONAL = ("fields", "metadata")


def capture(case: Case) -> int | None:
    """Copy the target, unless it is gone or has not changed. It may be slow, so hold no lock.

    Returns the id of the copy that shows it as it is now.
    """
    Case.objects.filter(id=case.id).update(evidence_expires_at=Now() + KEPT_FOR)
    # Attachments first: if a delete comes in between, we store nothing, not text without media.
    attached = _attachments(case)
    content = _content(case)
    if content is None:
        return None
    digest = hashlib.sha256(msgspec.json.encode([content, [each.id for each in attached]]))
    evidence, _ = Evidence.objects.get_or_create(
        case=case,
        digest=digest.hexdigest(),
        defaults={"content": content, "folder": f"evidence/{secrets.token_hex(16)}"},
    )
    if evidence.files is None:
        copies = [copy for each in attached if (copy := _copy(each, evidence.folder))]
        Evidence.objects.filter(id=evidence.id, files__isnull=True).update(files=copies)
    return evidence.id


def expire() -> None:
    """The relay runs this and must not wait for the storage, so a worker deletes the files."""
    appealed = Appeal.objects.filter(state=Outcome.PENDING).values("notice__action__case")
    due = Case.objects.filter(evidence_expires_at__lte=Now(), reporters=0).exclude(id__in=appealed)
    with transaction.atomic():
        for case in due.select_for_update(no_key=True, skip_locked=True)[:_BATCH]:
            expired = Evidence.objects.filter(case=case)
            for folder in expired.values_list("folder", flat=True):
                outbox.emit(EvidenceExpired(folder=folder))
            expired.delete()
            Case.objects.filter(id=case.id).update(evidence_expires_at=None)


def remove_files(event: EvidenceExpired) -> None:
    # By listing, so that copies from an interrupted attempt go too.
    with contextlib.suppress(FileNotFoundError):
        _, names = default_storage.listdir(event.folder)
        files.delete(*(f"{event.folder}/{name}" for name in names), event.folder)


def _content(case: Case) -> dict[str, Any] | None:
    if case.tweet_id is None:
        accounts = User.objects.filter(id=case.account_id).exclude(state=State.DELETED)
        profile = accounts.values("username", "display_name", "bio", "fields", "metadata").first()
        # Without empty fields, so that the digests which release 1 stored still match.
        return {k: v for k, v in profile.items() if v or k not in _OPTIONAL} if profile else None
    tweet = lookups.get_live(case.tweet_id)
    if tweet is None:
        return None
    if tweet.edited_at is None:
        return words(tweet)
    # Readers can see these too, and a report may be about what has been edited away.
    earlier = versions.by_tweet([tweet.id]).get(tweet.id, [])
    return words(tweet) | {"earlier": [words(version) for version in reversed(earlier)]}


def words(tweet: Tweet | TweetVersion) -> dict[str, Any]:
    poll = {"poll": tweet.poll["options"]} if tweet.poll else {}
    metadata = {"metadata": tweet.metadata} if tweet.metadata else {}
    return {"text": tweet.text, "content_warning": tweet.content_warning} | poll | metadata


def _attachments(case: Case) -> list[Attachment]:
    pictures = Q(owner_id=case.account_id, use__in=[Use.AVATAR, Use.HEADER])
    shown = (
        Q(tweet_id=case.tweet_id, use__in=[Use.TWEET, Use.HISTORY]) if case.tweet_id else pictures
    )
    usable = Attachment.objects.filter(shown).exclude(state=MediaState.FAILED)
    return list(usable.order_by("position", "id"))


def _copy(attachment: Attachment, folder: str) -> dict[str, str] | None:
    # A video that is still processing is copied as it was uploaded, unless it finishes just now.
    for name in filter(None, (attachment.source, attachment.file)):
        with contextlib.suppress(FileNotFoundError), files.open_file(name) as content:
            stored = default_storage.save(f"{folder}/{name.rpartition('/')[2]}", File(content))
            return {
                "name": stored,
                "type": attachment.type,
                "use": attachment.use,
                "alt_text": attachment.alt_text,
            }
    return None
