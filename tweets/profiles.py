"""Editing a profile. It is in this package because a profile can pin a tweet."""

import re
from collections.abc import Sequence
from typing import Any

from django.db import transaction

from accounts import pictures, users
from accounts.cache import Viewer
from accounts.models import MAX_FIELD_LENGTH, MAX_FIELDS, User
from blocklist import terms as blocklist
from core.errors import invalid
from tweets import featured_tags, pins

# Controls, line breaks, and the direction marks that would reorder the text beside a name.
_NOT_IN_A_NAME = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def edit(actor: Viewer, **changes: Any) -> None:
    """`accounts.users.update`, which also takes `avatar_id`, `header_id` and `pinned_tweet_ids`."""
    check(**changes)
    with transaction.atomic():
        user = User.objects.locked(actor.id)  # So that no tweet is deleted before it is pinned.
        if "pinned_tweet_ids" in changes:
            changes |= pins.columns(actor.id, changes.pop("pinned_tweet_ids"), "pinned_tweet_ids")
        elif "pinned_tweet_id" in changes:
            pinned = pins.with_newest_replaced(user, changes["pinned_tweet_id"])
            changes |= pins.columns(actor.id, pinned)
        if "avatar_id" in changes:
            changes["avatar"] = pictures.choose_avatar(actor.id, changes.pop("avatar_id"))
        if "header_id" in changes:
            changes["header"] = pictures.choose_header(actor.id, changes.pop("header_id"))
        users.update(actor.id, **changes)


def check(**changes: Any) -> None:
    if found := _NOT_IN_A_NAME.search(changes.get("display_name") or ""):
        reason = f"A name is one plain line, and cannot contain U+{ord(found[0]):04X}."
        raise invalid("display_name", reason)
    blocklist.check(**{name: changes.get(name) for name in ("username", "display_name", "bio")})
    _check_fields(changes.get("fields", ()))
    featured_tags.check(changes.get("featured_tags", ()))


def _check_fields(fields: Sequence[Sequence[str]]) -> None:
    if len(fields) > MAX_FIELDS:
        raise invalid("fields", f"A profile has at most {MAX_FIELDS} fields.")
    for name, value in fields:
        if not name:
            raise invalid("fields", "Each field needs a name.")
        if max(len(name), len(value)) > MAX_FIELD_LENGTH:
            raise invalid("fields", f"A name or a value has at most {MAX_FIELD_LENGTH} characters.")
        if found := _NOT_IN_A_NAME.search(name + value):
            reason = f"A field is one plain line, and cannot contain U+{ord(found[0]):04X}."
            raise invalid("fields", reason)
        blocklist.check(fields=f"{name}\n{value}")
