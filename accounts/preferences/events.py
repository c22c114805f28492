from outbox import Event


class PreferencesChanged(Event, frozen=True):
    user_id: int
    list_ids: tuple[int, ...] = ()  # Those of its lists that changed.
