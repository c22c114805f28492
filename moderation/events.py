from outbox import Event


class ReportsDismissed(Event, frozen=True):
    action_id: int
    # The last report whose reporter has been notified.
    after_report_id: int = 0


class EvidenceExpired(Event, frozen=True):
    folder: str


class PictureReinstated(Event, frozen=True):
    """The clearing of an avatar or a header has been undone."""

    action_id: int
