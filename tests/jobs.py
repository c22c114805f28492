"""The relay and the workers, in this process and at a time of the test's choosing."""

from outbox import running
from outbox.models import Job


def pending():
    return list(Job.objects.filter(parked_at=None).order_by("id").values_list("id", flat=True))


def drain():
    """Run every job, and those that follow from it, with the real handlers. None may fail."""
    while job_ids := pending():
        running.run(job_ids)
        assert not list(Job.objects.exclude(last_error="").values_list("handler", "last_error"))
