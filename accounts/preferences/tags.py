"""Followed hashtags. The caller checks that a name is a hashtag, as `tweets.text` defines one."""

from accounts.preferences.models import FollowedTag
from accounts.preferences.writing import changing, check_count
from core.paging.bounds import Bounds, Page, page_of_rows
from core.text.words import fold

MAX_TAGS = 100  # A read of home looks at each one's window.


def followed(user_id: int, bounds: Bounds) -> Page[str, int]:
    page = page_of_rows(FollowedTag.objects.filter(user_id=user_id), bounds)
    return page.with_items([row.name for row in page.items])


def follow(user_id: int, name: str) -> None:
    with changing(user_id):
        FollowedTag.objects.get_or_create(
            user_id=user_id, folded=fold(name), defaults={"name": name}
        )
        own = FollowedTag.objects.filter(user_id=user_id)
        check_count(own, MAX_TAGS, "tag", "followed hashtags")


def unfollow(user_id: int, name: str) -> None:
    with changing(user_id):
        FollowedTag.objects.filter(user_id=user_id, folded=fold(name)).delete()
