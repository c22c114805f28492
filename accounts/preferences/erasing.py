"""Erasing a deleted account's preferences, and its place in those of others."""

from typing import Any

from django.db import transaction
from django.db.models import QuerySet

import outbox
from accounts.events import AccountDeleted
from accounts.preferences import models
from accounts.preferences.events import PreferencesChanged

BATCH = 200

_OWN: list[Any] = [
    *(models.List, models.Filter, models.FollowedTag),
    *(models.FollowOptions, models.Note, models.MutedConversation),
]


def erase(event: AccountDeleted) -> AccountDeleted | None:
    """Its own are few, so they go at once. Any number of others may name it."""
    user_id = event.user_id
    with transaction.atomic():
        list_ids = tuple(models.List.objects.filter(user_id=user_id).values_list("id", flat=True))
        if sum(model.objects.filter(user_id=user_id).delete()[0] for model in _OWN):
            outbox.emit(PreferencesChanged(user_id=user_id, list_ids=list_ids))
    # Cached records may keep its id until they expire, which shows nothing: its tweets are hidden.
    naming: list[QuerySet[Any]] = [
        model.objects.filter(target_id=user_id)
        for model in (models.ListMember, models.FollowOptions, models.Note)
    ]
    erased = sum(rows.filter(id__in=rows.values("id")[:BATCH]).delete()[0] for rows in naming)
    return event if erased else None
