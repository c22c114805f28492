from outbox import Event


class SiteChanged(Event, frozen=True):
    """Its settings, documents, rules or announcements."""
