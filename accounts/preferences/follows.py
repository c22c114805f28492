"""The options of a follow. `accounts.graph.edges` calls these with both accounts locked."""

from collections.abc import Sequence
from typing import TypedDict

from accounts.models import User
from accounts.preferences.models import FollowOptions, List, ListMember
from accounts.preferences.writing import changing
from core.errors import invalid
from core.text import languages

MAX_LANGUAGES = 20


class Options(TypedDict, total=False):
    retweets: bool
    notify: bool
    languages: Sequence[str]


DEFAULTS: Options = {"retweets": True, "notify": False, "languages": []}


def primary_language(tag: str) -> str:
    """`pt` for `pt-BR`. Follows go by this part alone."""
    return tag.partition("-")[0]


def set_options(user: User, target_id: int, changes: Options) -> None:
    """Options that are left out stay as they are."""
    if "languages" in changes:
        changes = changes | {"languages": _checked(changes["languages"])}
    if not changes or (not user.preferences_version and DEFAULTS | changes == DEFAULTS):
        return
    row = FollowOptions.objects.filter(user=user, target_id=target_id)
    with changing(user.id):
        options = {**(row.values(*DEFAULTS).first() or DEFAULTS), **changes}
        if options == DEFAULTS:
            row.delete()
        else:
            row.update_or_create(user=user, target_id=target_id, defaults=options)


def end(user: User, target_id: int) -> None:
    """Forget a follow's options, and take its target out of the follower's lists."""
    if user.preferences_version:
        # All its lists, because a request that is sent again cannot tell which ones changed.
        list_ids = list(List.objects.filter(user=user).values_list("id", flat=True))
        with changing(user.id, *list_ids):
            FollowOptions.objects.filter(user=user, target_id=target_id).delete()
            ListMember.objects.filter(list__in=list_ids, target_id=target_id).delete()


def _checked(written: Sequence[str]) -> list[str]:
    if len(written) > MAX_LANGUAGES:
        raise invalid("languages", f"Give at most {MAX_LANGUAGES}.")
    tags = [tag for each in written if (tag := languages.parse(each))]
    if len(tags) < len(written):
        raise invalid("languages", languages.RULE)
    return sorted(set(map(primary_language, tags)))
