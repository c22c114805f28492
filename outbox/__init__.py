"""Events that are stored with their write and relayed to Celery."""

from outbox.subscriptions import Event
from outbox.writing import emit, in_bulk

__all__ = ["Event", "emit", "in_bulk"]
