from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from accounts.models import User
from core.errors import Problem
from moderation import staff


class Command(BaseCommand):
    help = "Make an account a moderator, who can sign in at /admin/."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("username", metavar="USERNAME")
        parser.add_argument("--remove", action="store_true", help="take the role away")

    def handle(self, *args: Any, username: str, remove: bool, **options: Any) -> None:
        user = User.objects.named(username).first()
        if user is None:
            raise CommandError(f"No account is named {username}.")
        try:
            (staff.remove if remove else staff.appoint)(None, user.id)
        except Problem as problem:
            raise CommandError(problem.detail) from None
        self.stdout.write(f"{user.username} is {'no longer' if remove else 'now'} a moderator.")
        if not remove and not (user.password and user.has_usable_password()):
            self.stdout.write(f"It has no password: run `twite changepassword {user.username}`.")
