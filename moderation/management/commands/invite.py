from datetime import timedelta
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from core.errors import Problem
from moderation import signups

MAX_DAYS = 3650


class Command(BaseCommand):
    help = "Print a new invite code."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--uses", type=int, default=1, help="default: %(default)s")
        parser.add_argument(
            "--days", type=int, default=7, help="0 never expires; default: %(default)s"
        )
        parser.add_argument("--note", default="", help="whom or what it is for")

    def handle(self, *args: Any, uses: int, days: int, note: str, **options: Any) -> None:
        if not 0 <= days <= MAX_DAYS:
            raise CommandError(f"days: Give a number from 0 to {MAX_DAYS:,}.")
        try:
            code = signups.invite(None, uses=uses, lasts=timedelta(days=days) or None, note=note)
        except Problem as problem:
            raise CommandError(problem.detail) from None
        self.stdout.write(code)
