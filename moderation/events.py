from outbox import Event


class ReportsDismissed(Event, frozen=True):
    action_id: int
    # How far the telling of reporters has got.
    after_report_id: int = 0


class EvidenceExpired(Event, frozen=True):
    folder: str
