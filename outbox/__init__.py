"""Events that are stored with their write and relayed to Celery."""

from outbox.subscriptions import Event
from outbox.writing import confirm, emit, in_bulk

__all__ = ["Event", "confirm", "emit", "in_bulk"]
