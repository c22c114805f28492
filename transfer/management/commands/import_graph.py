import sys
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from rich.console import Console
from rich.progress import Progress

from transfer.follow_graph import edge_list, loading, rows


class Command(BaseCommand):
    help = "Load `follower followee` pairs, making the accounts that are missing. Safe to repeat."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "file", type=Path, help="usernames or numbers (7 is the account u7), plain or gzip"
        )

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with Progress(console=Console(file=sys.stderr)) as progress:
            edges = _read(file, progress)
            task = progress.add_task("Loading", total=len(edges.usernames) + len(edges.followers))
            done = loading.load(edges, lambda count: progress.advance(task, count))
        self.stdout.write(f"Added {done.accounts:,} accounts and {done.follows:,} follows.")
        if header := edges.header:
            follower, followee = header.titles[header.follower], header.titles[header.followee]
            self.stdout.write(
                f"Took line {header.line.number} for a header: {follower!r} follows {followee!r}."
            )
        skipped = {
            "lines above the header": edges.lines_above_header,
            "self-follows": edges.self_follows,
            "follows that were there already": len(edges.followers) - done.follows - done.refused,
            "follows across a block, or that need an account's approval": done.refused,
        }
        for reason, count in skipped.items():
            if count:
                self.stdout.write(f"Skipped {count:,} {reason}.")


def _read(path: Path, progress: Progress) -> edge_list.EdgeList:
    try:
        with path.open("rb") as file:
            size = path.stat().st_size  # A pipe has none.
            return edge_list.read(
                progress.wrap_file(file, size, description="Reading") if size else file
            )
    except OSError as error:
        raise CommandError(f"Cannot read {path}: {error.strerror}.") from None
    except rows.BadEdgeList as error:
        raise CommandError(f"Nothing was loaded from {path}. {error}") from None
