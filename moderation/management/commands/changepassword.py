import getpass
from typing import Any

from django.contrib.auth.management.commands import changepassword

from accounts.auth import browsers
from accounts.models import User
from moderation import audit


class Command(changepassword.Command):
    """Django's, which also signs browsers out and writes to the audit log. Apps keep tokens."""

    def handle(self, *args: Any, **options: Any) -> str | None:
        said = super().handle(*args, **options)
        user = User.objects.named(options["username"] or getpass.getuser()).get()
        browsers.sign_out_everywhere(user.id)
        audit.record(None, "Set password", user)
        return said
