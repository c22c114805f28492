from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import transaction

from accounts.auth import tokens
from accounts.models import State, User
from moderation import audit


class Command(BaseCommand):
    help = "Print a new access token for each account, one a line."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("usernames", nargs="+", metavar="USERNAME")

    def handle(self, *args: Any, usernames: list[str], **options: Any) -> None:
        found = User.objects.named(*usernames).exclude(state=State.DELETED)
        ids = {user.username.lower(): user.id for user in found}
        if unknown := [name for name in usernames if name.lower() not in ids]:
            raise CommandError(f"No account is named {', '.join(unknown)}. No token was made.")
        with transaction.atomic():
            issued = [tokens.issue(ids[name.lower()], name="twite token") for name in usernames]
            audit.record_each(None, "Make access token", found)
        self.stdout.write("\n".join(issued))
