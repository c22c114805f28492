from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from accounts.models import State, User
from core import disk
from moderation import audit
from transfer.exports import archive
from transfer.readers.items import CSV_KINDS


class Command(BaseCommand):
    help = "Write an account's profile, tweets, media, likes, bookmarks and graph to a ZIP."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username")
        parser.add_argument("file", type=Path, nargs="?", help="by default USERNAME.zip")
        parser.add_argument(
            "--list", choices=list(map(str, CSV_KINDS)), help="only this list, as Mastodon's CSV"
        )

    def handle(self, *args: Any, username: str, file: Path | None, **options: Any) -> None:
        user = User.objects.named(username.removeprefix("@")).exclude(state=State.DELETED).first()
        if user is None:
            raise CommandError(f"There is no account named {username}.")
        kind = options["list"] or ""
        path = file or Path(f"{user.username}-{kind}.csv" if kind else f"{user.username}.zip")
        if path.exists():
            raise CommandError(f"{path} exists already. Remove it, or give another name.")
        try:
            with disk.replacing(path) as output:
                for _ in archive.write(user.id, kind, output):
                    pass
        except OSError as error:
            raise CommandError(f"Cannot write {path}: {error.strerror}.") from None
        audit.record(None, f"Export {kind or 'account'}", user)
        self.stdout.write(f"Wrote {path} ({path.stat().st_size:,} bytes).")
