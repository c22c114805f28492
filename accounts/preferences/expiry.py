"""When a mute or a filter ends. Reads compare it with the clock, so no worker has to run."""

from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from core.times import from_unix_us, to_unix_ms

MAX_SECONDS = 10 * 365 * 24 * 3600


def after(seconds: int | None) -> datetime | None:
    """None, for never, if there are no seconds."""
    return now() + timedelta(seconds=seconds) if seconds else None


def at(unix_ms: int | None) -> datetime | None:
    """From a file, which may say anything: it is brought within what can be set by hand."""
    if unix_ms is None:
        return None
    return from_unix_us(1000 * max(0, min(unix_ms, to_unix_ms(now()) + 1000 * MAX_SECONDS)))


def now() -> datetime:
    return timezone.now()


def unexpired() -> Q:
    return Q(expires_at=None) | Q(expires_at__gt=now())


def has_passed(moment: datetime | None) -> bool:
    return moment is not None and moment <= now()
