"""Attaching uploads to tweets and profiles, in their transactions. An upload is used only once."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from django.db.models import QuerySet
from django.db.models.functions import Now

from attachments import limits, media, removal, uploads
from attachments.media import Media
from attachments.models import Attachment, State, Type, Use
from core.errors import invalid


def attach(owner_id: int, attachment_ids: Sequence[int], tweet_id: int) -> None:
    """A video may still be processing: the tweet shows it when it is ready."""
    if len(attachment_ids) > limits.MAX_PER_TWEET:
        raise invalid("media_ids", f"A tweet has at most {limits.MAX_PER_TWEET} images.")
    if len(set(attachment_ids)) < len(attachment_ids):
        raise invalid("media_ids", "An upload is listed twice.")
    chosen = _claim(owner_id, attachment_ids, "media_ids")
    if len(chosen) > 1 and any(each.type != Type.IMAGE for each in chosen):
        raise invalid("media_ids", "A GIF or a video must be a tweet's only attachment.")
    for position, each in enumerate(chosen):
        each.use, each.tweet_id, each.position = Use.TWEET, tweet_id, position
    Attachment.objects.bulk_update(chosen, ["use", "tweet_id", "position"])


def replace(owner_id: int, attachment_ids: Sequence[int], tweet_id: int) -> None:
    """For an edit. What the tweet no longer shows is kept for its history."""
    had = list(in_any_version([tweet_id]).values_list("id", flat=True))
    if len({*had, *attachment_ids}) > limits.MAX_IN_ALL_VERSIONS:
        reason = f"A tweet's versions have at most {limits.MAX_IN_ALL_VERSIONS} files between them."
        raise invalid("media_ids", reason)
    in_any_version([tweet_id]).exclude(id__in=attachment_ids).update(use=Use.HISTORY)
    in_any_version([tweet_id]).filter(id__in=attachment_ids).update(use=Use.UNUSED)
    attach(owner_id, attachment_ids, tweet_id)


def in_any_version(tweet_ids: Collection[int]) -> QuerySet[Attachment]:
    return Attachment.objects.filter(tweet_id__in=tweet_ids, use__in=[Use.TWEET, Use.HISTORY])


def reserve(owner_id: int, attachment_ids: Sequence[int]) -> None:
    """Keep these for a scheduled tweet: they do not expire, and nothing else can use them."""
    if attachment_ids:
        _claim(owner_id, attachment_ids, "media_ids")
        Attachment.objects.filter(id__in=attachment_ids).update(use=Use.SCHEDULED)


def release(owner_id: int, attachment_ids: Sequence[int]) -> None:
    """Undo `reserve`. They last as long as a new upload."""
    kept = Attachment.objects.filter(owner_id=owner_id, id__in=attachment_ids, use=Use.SCHEDULED)
    kept.update(use=Use.UNUSED, created_at=Now())


def reserved(attachment_ids: Collection[int]) -> dict[int, Media]:
    kept = Attachment.objects.filter(id__in=attachment_ids, use=Use.SCHEDULED)
    return {each.id: media.of(each) for each in kept}


def by_tweet(tweet_ids: Collection[int]) -> Mapping[int | None, list[Attachment]]:
    """Each tweet's attachments, in order."""
    found = defaultdict(list)
    shown = Attachment.objects.filter(tweet_id__in=tweet_ids, use=Use.TWEET)
    for each in shown.order_by("position"):
        found[each.tweet_id].append(each)
    return found


def set_picture(owner_id: int, use: Use, attachment_id: int | None) -> Media | None:
    """Make this the owner's avatar or header, and discard the one before."""
    current = Attachment.objects.filter(owner_id=owner_id, use=use)
    if attachment_id is None:
        removal.discard(current)
        return None
    if unchanged := current.filter(id=attachment_id).first():
        return media.of(unchanged)
    field = f"{use}_id"
    (picture,) = _claim(owner_id, [attachment_id], field)
    if picture.type == Type.VIDEO:
        raise invalid(field, "A video cannot be a profile's picture.")
    removal.discard(current)
    picture.use = use
    picture.save(update_fields=["use"])
    return media.of(picture)


def _claim(owner_id: int, attachment_ids: Sequence[int], field: str) -> list[Attachment]:
    own = uploads.owned_by(owner_id).select_for_update().order_by("id")
    found = {each.id: each for each in own.filter(id__in=attachment_ids)}
    for attachment_id in attachment_ids:
        attachment = found.get(attachment_id)
        if attachment is None:
            raise invalid(field, f"You have no upload {attachment_id}. An unused one expires.")
        if attachment.use != Use.UNUSED:
            raise invalid(field, f"Upload {attachment_id} is in use already. Upload it again.")
        if attachment.state == State.FAILED:
            raise invalid(field, f"Upload {attachment_id} failed. {attachment.error}")
    return [found[attachment_id] for attachment_id in attachment_ids]
