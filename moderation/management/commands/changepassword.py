import getpass
from typing import Any

from django.contrib.auth.management.commands import changepassword

from accounts.models import User
from moderation import audit


class Command(changepassword.Command):
    """Django's, with an entry in the audit log. No transaction may stay open at its prompts."""

    def handle(self, *args: Any, **options: Any) -> str | None:
        said = super().handle(*args, **options)
        changed = User.objects.named(options["username"] or getpass.getuser())
        audit.record_each(None, "Set password", changed)
        return said
