from outbox import Event


class ImportDue(Event, frozen=True):
    job_id: int


class UndoDue(Event, frozen=True):
    job_id: int


class ImportEnded(Event, frozen=True):
    job_id: int


class ExportDue(Event, frozen=True):
    job_id: int


class FileDiscarded(Event, frozen=True):
    name: str


class HistoryChanged(Event, frozen=True):
    """An account's tweets, likes or bookmarks have changed in bulk. It notifies nobody."""

    user_id: int
    stale_tweet_ids: tuple[int, ...]
