from outbox import Event


class Notified(Event, frozen=True):
    """Fires once for a notification, however often its action is undone and redone."""

    recipient_id: int
    notification_id: int
