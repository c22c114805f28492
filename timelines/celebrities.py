"""Moving authors between being pushed and being merged, without a tweet falling in between.

    PUSHED -> RISING -> CELEBRITY <-> FADED

Homes are right in every state, so the threshold only decides who does the work, and when.
"""

from django.conf import settings
from django.db import transaction
from django.db.models import F, Q
from msgspec.structs import replace

import outbox
from accounts.cache import VIEWERS
from accounts.events import RelationshipChanged
from accounts.graph import counts
from accounts.models import Delivery, User
from core.cache import generation
from timelines import queries

# A celebrity stays one down to this share of the threshold, so that nobody flaps.
MARGIN = 0.9


class AuthorRising(outbox.Event, frozen=True):
    author_id: int
    rise: int
    after_follow_id: int = 0


class FollowersMustMerge(outbox.Event, frozen=True):
    user_ids: tuple[int, ...]

    may_hide = False


def review_followed(event: RelationshipChanged) -> None:
    _review(event.target_id)


def tell_followers_to_merge(event: AuthorRising) -> AuthorRising | None:
    """Once no follower has a cached viewer from before the rise, pushing can stop."""
    followers, last_id = queries.followers_page(event.author_id, event.after_follow_id)
    with transaction.atomic():
        outbox.emit(FollowersMustMerge(user_ids=tuple(followers)))
    if last_id is not None:
        return replace(event, after_follow_id=last_id)
    rising = User.objects.filter(id=event.author_id, delivery=Delivery.RISING, rises=event.rise)
    rising.update(delivery=Delivery.CELEBRITY)
    _review(event.author_id)
    return None


def forget_viewers(event: FollowersMustMerge) -> None:
    VIEWERS.forget(*event.user_ids)


def reclassify() -> int:
    """Put every account where the threshold says, at once. Returns how many moved."""
    with transaction.atomic():
        risen = User.objects.filter(_is_famous()).exclude(delivery=Delivery.CELEBRITY)
        fallen = User.objects.filter(_is_obscure()).exclude(delivery=Delivery.PUSHED)
        counts.lock(list((risen | fallen).values_list("id", flat=True)))  # In the order of follows.
        moved = risen.update(delivery=Delivery.CELEBRITY) + fallen.update(delivery=Delivery.PUSHED)
        if moved:
            generation.retire()
    return moved


def _review(author_id: int) -> None:
    author = User.objects.filter(id=author_id)
    famous = author.filter(_is_famous())
    with transaction.atomic():
        if famous.filter(delivery=Delivery.PUSHED).update(
            delivery=Delivery.RISING, rises=F("rises") + 1
        ):
            outbox.emit(AuthorRising(author_id=author_id, rise=author.get().rises))
        famous.filter(delivery=Delivery.FADED).update(delivery=Delivery.CELEBRITY)
        author.filter(_is_obscure(), delivery=Delivery.CELEBRITY).update(delivery=Delivery.FADED)


def _is_famous() -> Q:
    return Q(follower_count__gte=settings.CELEBRITY_THRESHOLD)


def _is_obscure() -> Q:
    return Q(follower_count__lt=settings.CELEBRITY_THRESHOLD * MARGIN)
