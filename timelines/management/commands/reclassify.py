from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand
from django.template.defaultfilters import pluralize

from timelines import celebrities


class Command(BaseCommand):
    help = "Apply TWITE_CELEBRITY_THRESHOLD to every account. `twite up` does this when it starts."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        moved = celebrities.reclassify()
        threshold = settings.CELEBRITY_THRESHOLD
        accounts = f"{moved:,} account{pluralize(moved)}"
        self.stdout.write(f"Celebrities start at {threshold:,} followers; {accounts} moved.")
