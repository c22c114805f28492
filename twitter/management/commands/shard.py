import os
from typing import Any

import psycopg
from django.core.management.base import BaseCommand, CommandError, CommandParser
from rich.console import Console
from rich.progress import Progress

from core import releases
from core.errors import Problem
from core.postgres import citus
from outbox.models import Region
from twitter.management.commands import migrate
from twitter.sharding import cluster, distributing


class Command(BaseCommand):
    help = "Spread the tweets over the Citus cluster at DATABASE_URL. Writes wait until it is done."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--status", action="store_true", help="only show where the shards are")
        parser.add_argument(
            "--shards",
            type=int,
            help=f"of each table; by default {distributing.SHARDS_A_WORKER} for each worker",
        )

    def handle(self, *args: Any, status: bool, shards: int | None, **options: Any) -> None:
        if shards is not None and not 1 <= shards <= 1024:
            raise CommandError("--shards must be from 1 to 1024.")
        try:
            with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True) as database:
                if not status:
                    self._distribute(database, shards)
                self._describe(database)
        except (psycopg.Error, Problem) as error:
            raise CommandError(str(error)) from error

    def _distribute(self, database: cluster.Database, shards: int | None) -> None:
        if migrate.pending():
            raise CommandError("Run `twite migrate` first.")
        if other := Region.objects.first():
            raise CommandError(
                f"The region {other.name} needs plain Postgres. Stop it, and wait for two minutes."
            )
        if cluster.workers(database):
            releases.require(2)  # Release 1 would post without the copies that shards need.
        with Progress(console=Console(stderr=True), transient=True) as progress:
            bar = progress.add_task("Sharding")

            def report(step: str, done: int, total: int) -> None:
                progress.update(bar, description=step, completed=done, total=total)

            is_new = distributing.distribute(database, report, shards)
        self.stdout.write("Sharded the tweets." if is_new else "The tweets were sharded already.")

    def _describe(self, database: cluster.Database) -> None:
        if not citus.is_sharded(database):
            self.stdout.write("The tweets are not sharded.")
            return
        self.stdout.write(f"Coordinator: {cluster.coordinator_size(database) / 1e6:,.1f} MB")
        for worker, share in cluster.shares(database).items():
            self.stdout.write(f"Worker {worker}: {share.shards} shards, {share.size / 1e6:,.1f} MB")
