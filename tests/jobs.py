"""The relay and the workers, in this process and at a time of the test's choosing."""

from django.db.models.functions import Now

from outbox import running
from outbox.models import Job


def pending():
    return list(Job.objects.filter(parked_at=None).order_by("id").values_list("id", flat=True))


def drain():
    """Run every job, and those that follow from it, with the real handlers. None may fail."""
    # Not one that is running: the model test drains from inside a job, which would never end.
    waiting = Job.objects.filter(parked_at=None).exclude(running_until__gt=Now()).order_by("id")
    while job_ids := list(waiting.values_list("id", flat=True)):
        running.run(job_ids)
        assert not list(Job.objects.exclude(last_error="").values_list("handler", "last_error"))
