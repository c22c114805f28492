"""Erasing a deleted account from this package's tables."""

from typing import Any

from django.db.models import Q

from accounts.events import AccountDeleted
from community import models

BATCH = 1000

_FEW: list[Any] = [models.SignUpRecord, models.StaffPick, models.DismissedAnnouncement]


def erase(event: AccountDeleted) -> AccountDeleted | None:
    for model in _FEW:
        model.objects.filter(user_id=event.user_id).delete()
    rows = models.DismissedSuggestion.objects
    naming = rows.filter(Q(user_id=event.user_id) | Q(target_id=event.user_id))
    erased, _ = rows.filter(id__in=naming.values("id")[:BATCH]).delete()
    return event if erased else None
