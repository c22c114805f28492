from typing import Any

from django.contrib.auth.management.commands import createsuperuser

from accounts.models import User
from moderation import audit


class Command(createsuperuser.Command):
    """Django's, with an entry in the audit log. No transaction may stay open at its prompts."""

    def handle(self, *args: Any, **options: Any) -> None:
        superusers = User.objects.filter(is_superuser=True)
        before = list(superusers.values_list("id", flat=True))
        super().handle(*args, **options)
        audit.record_each(None, "Create superuser", superusers.exclude(id__in=before))
