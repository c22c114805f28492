from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import transaction

from accounts.auth import totp
from accounts.models import User
from moderation import audit


class Command(BaseCommand):
    help = "Turn two-factor sign-in off for an account whose owner has lost the device."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username", metavar="USERNAME")

    def handle(self, *args: Any, username: str, **options: Any) -> None:
        user = User.objects.named(username).first()
        if user is None:
            raise CommandError(f"No account is named {username}.")
        with transaction.atomic():
            if was_on := totp.reset(user.id):
                audit.record(None, "Turn off two-factor sign-in", user)
        outcome = "is now off" if was_on else "was not on"
        self.stdout.write(f"Two-factor sign-in {outcome} for {user.username}.")
