from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from core.errors import Problem
from integrations import keys
from integrations.models import ServerKey


class Command(BaseCommand):
    help = "Print a new key for an app's own server. A superuser can revoke it in the admin."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME", help="keys of one name share their accounts")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        try:
            key, secret = keys.create(name)
        except Problem as problem:
            raise CommandError(problem.detail) from None
        self.stdout.write(secret)
        if ServerKey.objects.filter(server=key.server).count() > 1:
            note = f"This is another key for {key.server.name}, and reaches the same accounts."
            self.stderr.write(note, self.style.WARNING)
