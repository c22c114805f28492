from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from moderation import parked_jobs
from outbox import running
from outbox.models import Job


class Command(BaseCommand):
    help = "Show how many jobs are waiting and which are parked, or retry parked ones."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--retry", nargs="*", type=int, metavar="ID", help="these parked jobs, or all of them"
        )

    def handle(self, *args: Any, retry: list[int] | None, **options: Any) -> None:
        parked = running.parked()
        if retry:
            parked = parked.filter(id__in=retry)
            if unknown := set(retry) - {job.id for job in parked}:
                raise CommandError(f"No parked job has the id {min(unknown)}.")
        if retry is not None:
            self.stdout.write(f"Retrying {parked_jobs.retry_all(None, parked)} jobs.")
            return
        pending = Job.objects.filter(parked_at=None).count()
        self.stdout.write(f"{pending} pending, {parked.count()} parked.")
        for job in parked.iterator():
            self.stdout.write(f"{job.id}  {job.handler}  {job.event}  {job.last_error}")
