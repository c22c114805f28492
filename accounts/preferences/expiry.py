"""When a mute or a filter ends. Reads compare it with the clock, so no worker has to run."""

from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

MAX_SECONDS = 10 * 365 * 24 * 3600


def after(seconds: int | None) -> datetime | None:
    """None, for never, if there are no seconds."""
    return now() + timedelta(seconds=seconds) if seconds else None


def now() -> datetime:
    return timezone.now()


def unexpired() -> Q:
    return Q(expires_at=None) | Q(expires_at__gt=now())


def has_passed(moment: datetime | None) -> bool:
    return moment is not None and moment <= now()
