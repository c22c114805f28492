"""The transaction in which every change to an account's preferences is made."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet

import outbox
from accounts.models import State, User
from accounts.preferences.events import PreferencesChanged
from core.errors import invalid, not_found
from core.text.normalization import is_blank, normalize

MAX_TITLE = 256


@contextmanager
def changing(user_id: int, *list_ids: int) -> Iterator[None]:
    """Locks the account, so that limits hold under races, and invalidates its cached records."""
    with transaction.atomic():
        living = User.objects.filter(id=user_id).exclude(state=State.DELETED)
        if not living.update(preferences_version=F("preferences_version") + 1):
            raise not_found("account")
        yield
        outbox.emit(PreferencesChanged(user_id=user_id, list_ids=list_ids))


def check_count(rows: QuerySet[Any], limit: int, field: str, what: str) -> None:
    """Call it after adding: the refusal rolls the transaction back."""
    if rows.count() > limit:
        raise invalid(field, f"You can have at most {limit:,} {what}.")


def checked_text(field: str, typed: str, limit: int = MAX_TITLE) -> str:
    if len(typed) > limit:
        raise invalid(field, f"This is at most {limit:,} characters long.")
    if is_blank(typed):
        raise invalid(field, "This cannot be blank.")
    return normalize(typed).strip()
