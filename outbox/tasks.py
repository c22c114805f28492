import logging

from celery import shared_task
from django.db import close_old_connections

from core.outages import is_outage
from outbox import running

log = logging.getLogger(__name__)

# A batch of other work may be ahead of a tweet's fan-out, and holds it up for no longer than this.
BATCH_SECONDS = 0.1


@shared_task(name="outbox.run_jobs")
def run_jobs(job_ids: list[int]) -> None:
    """Retries are the outbox's business, so a lost message is no loss."""
    close_old_connections()
    try:
        running.run(job_ids, seconds=BATCH_SECONDS)
    except Exception as error:
        if not is_outage(error):
            raise
        log.warning("Postgres is unavailable; %s jobs will come back: %s", len(job_ids), error)
