import os
import signal
from pathlib import Path
from typing import Any

import psycopg
from django.core.management.base import BaseCommand, CommandError, CommandParser

from core import backups
from core.errors import Problem
from twitter.backup import saving


class Command(BaseCommand):
    help = "Save the database, the stored files and the secret key in one file, while Twite runs."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="an earlier backup of that name is replaced")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        signal.signal(signal.SIGTERM, signal.default_int_handler)  # To clear the draft away.
        try:
            with backups.recorded():
                saved = saving.save(file, os.environ["DATABASE_URL"])
        except (OSError, psycopg.Error, Problem) as error:
            raise CommandError(f"Could not back up to {file}: {error}") from error
        for name in saved.lost:
            self.stderr.write(f"{name} is missing or empty in the storage, and so in the backup.")
        files = sum(map(len, saved.manifest.files.values()))
        size = file.stat().st_size / 1e6
        self.stdout.write(f"Saved the database and {files:,} files in {file} ({size:,.1f} MB).")
