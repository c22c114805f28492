"""A sign of life from programs that serve no HTTP, for a health check to read the age of."""

import logging
import time
from pathlib import Path

from django.conf import settings

log = logging.getLogger(__name__)

INTERVAL_SECONDS = 2

_due = 0.0


def beat() -> None:
    """Touch TWITE_HEARTBEAT_FILE, if it is set. Call it as often as you like."""
    global _due
    if settings.HEARTBEAT_FILE and (now := time.monotonic()) >= _due:
        _due = now + INTERVAL_SECONDS / 2
        try:
            Path(settings.HEARTBEAT_FILE).touch()
        except OSError as error:
            log.warning("Cannot touch TWITE_HEARTBEAT_FILE: %s", error)
