from outbox import Event


class ReportsDismissed(Event, frozen=True):
    action_id: int
    # The last report whose reporter has been notified.
    after_report_id: int = 0


class EvidenceExpired(Event, frozen=True):
    folder: str
