from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from core.outages import Outage
from search import reindexing


class Command(BaseCommand):
    help = "Rebuild the search index from the tweets. Safe while serving; resumes if interrupted."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--restart", action="store_true", help="start over instead of resuming an earlier run"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if options["restart"]:
            reindexing.forget_progress()
        elif reindexing.is_unfinished():
            self.stdout.write("Resuming an earlier run. Use --restart to start over.")
        done = 0
        columns = *Progress.get_default_columns(), MofNCompleteColumn()
        with Progress(*columns, console=Console(stderr=True)) as progress:
            bar = progress.add_task("Indexing", total=reindexing.remaining())
            try:
                for count in reindexing.run():
                    done += count
                    progress.advance(bar, count)
            except Outage as outage:
                raise CommandError(f"{outage} Run this again to resume.") from outage
        self.stdout.write(f"Checked {done:,} tweets against the index.")
