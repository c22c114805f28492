"""The hashtags that an account features on its profile."""

from collections.abc import Sequence

from django.db import transaction

from accounts import users
from accounts.models import MAX_FEATURED_TAGS, User
from blocklist import terms as blocklist
from core.errors import invalid
from core.text.words import fold
from tweets import text


def of(user_id: int) -> list[str]:
    names: list[str] = User.objects.values_list("featured_tags", flat=True).get(id=user_id)
    return names


def add(user_id: int, name: str) -> None:
    with transaction.atomic():
        names = User.objects.locked(user_id).featured_tags
        if fold(name) not in map(fold, names):
            check([*names, name])
            users.update(user_id, featured_tags=[*names, name])


def remove(user_id: int, name: str) -> None:
    with transaction.atomic():
        names = User.objects.locked(user_id).featured_tags
        users.update(user_id, featured_tags=[each for each in names if fold(each) != fold(name)])


def check(names: Sequence[str]) -> None:
    if len(names) > MAX_FEATURED_TAGS:
        raise invalid("name", f"A profile features at most {MAX_FEATURED_TAGS} hashtags.")
    for name in names:
        if [tag.text for tag in text.extract(f"#{name}").hashtags] != [name]:
            raise invalid("name", "This is not a hashtag.")
        blocklist.check(name=f"#{name}")
