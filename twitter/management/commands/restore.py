from pathlib import Path
from typing import Any

import psycopg
from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from attachments import public_copies
from core.errors import Problem
from twitter import environment
from twitter.backup import archive, restoring
from twitter.stack import locations
from twitter.stack.folder import DataFolder
from twitter.stack.supervisor import StopRequested


class Command(BaseCommand):
    help = "Fill a stopped, empty Twite from a file that `twite backup` made."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            manifest = restoring.restore(file, DataFolder(locations.data_dir()))
        except (OSError, psycopg.Error, Problem) as error:
            raise CommandError(f"Could not restore {file}: {error}") from error
        except StopRequested:
            raise KeyboardInterrupt from None
        key = environment.text("TWITE_SECRET_KEY", "")
        if key and manifest.secret_key not in (None, key):
            self.stderr.write(
                "TWITE_SECRET_KEY is not the backup's, so what that one signed, such as the "
                f"staff's sessions, is void. The backup has it in {archive.MANIFEST}."
            )
        files = sum(map(len, manifest.files.values()))
        self.stdout.write(
            f"Restored the database and {files:,} files as of "
            f"{manifest.made_at:%Y-%m-%d %H:%M:%S} UTC. Start Twite with `twite up`."
        )
        if manifest.sharded:
            self.stdout.write("It is all on one server now. `twite shard` spreads it again.")
        if public_copies.are_kept():
            self.stdout.write("Then run `twite publish_media`, to fill the public bucket.")
        if settings.OPENSEARCH_URL:
            self.stdout.write("Then run `twite reindex --restart`, to bring OpenSearch into line.")
