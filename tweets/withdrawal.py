"""Whether an upload may still be served to someone who knows its address."""

from django.db.models import QuerySet
from msgspec.structs import replace

from accounts.access import is_open_to
from accounts.cache import ANONYMOUS, PROFILES
from accounts.events import StandingChanged
from attachments import public_copies
from attachments.events import CopiesDue
from attachments.models import Attachment
from tweets.events import TweetChanged
from tweets.hydration import Hydrator

BATCH = 20


def is_withdrawn(owner_id: int, tweet_id: int | None) -> bool:
    """A browser sends no token for a file, so the visibility rule is asked about a follower."""
    follower = replace(ANONYMOUS, following=frozenset([owner_id]))
    if tweet_id is not None:
        return not Hydrator(follower).visible([tweet_id])
    owner = PROFILES.get(owner_id)
    return owner is None or not is_open_to(follower, owner)


# The public bucket cannot ask on each request, so these handlers take the answer to it.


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
