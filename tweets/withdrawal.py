"""Withdrawing the media of hidden tweets and accounts, from /media/ and from the public bucket."""

from django.db.models import QuerySet
from msgspec.structs import replace

from accounts.cache import PROFILES
from accounts.events import StandingChanged
from attachments import public_copies
from attachments.events import CopiesDue
from attachments.models import Attachment
from core.cache import records
from tweets import visibility
from tweets.cache import TWEETS
from tweets.events import TweetChanged

BATCH = 20


def is_withdrawn(owner_id: int, tweet_id: int | None) -> bool:
    owners, tweets = PROFILES.batch([owner_id]), TWEETS.batch([tweet_id] if tweet_id else [])
    records.fetch(owners, tweets)
    return not visibility.may_fetch_media(owners.get(owner_id), tweet_id, tweets)


# A CDN serves the public bucket without asking Twite, so these handlers add and remove its copies.


def review_uploads(event: CopiesDue) -> CopiesDue | None:
    for attachment_id in event.attachment_ids[:BATCH]:
        public_copies.review(attachment_id, is_withdrawn)
    rest = event.attachment_ids[BATCH:]
    return CopiesDue(attachment_ids=rest) if rest else None


def review_tweet(event: TweetChanged) -> None:
    review_batch(Attachment.objects.filter(tweet_id=event.tweet_id))


def review_account(event: StandingChanged) -> StandingChanged | None:
    batch = review_batch(Attachment.objects.filter(owner_id=event.user_id), event.after_upload_id)
    return replace(event, after_upload_id=batch[-1]) if len(batch) == BATCH else None


def review_batch(uploads: QuerySet[Attachment], after: int = 0) -> list[int]:
    """Review the first few of these above an id, and return their ids."""
    if not public_copies.are_kept():
        return []
    ids = list(uploads.filter(id__gt=after).order_by("id").values_list("id", flat=True)[:BATCH])
    for attachment_id in ids:
        public_copies.review(attachment_id, is_withdrawn)
    return ids
