from typing import Any

from django.core.management.base import BaseCommand, CommandError

from attachments import public_copies
from attachments.models import Attachment
from core.outages import Outage
from tweets import withdrawal


class Command(BaseCommand):
    help = "Make the public bucket agree with the database on every upload. Safe while serving."

    def handle(self, *args: Any, **options: Any) -> None:
        if not public_copies.are_kept():
            raise CommandError("There is no public bucket: TWITE_S3_PUBLIC_BUCKET is not set.")
        done = after = 0
        try:
            while batch := withdrawal.review_batch(Attachment.objects.all(), after):
                done, after = done + len(batch), batch[-1]
        except Outage as outage:
            raise CommandError(f"{outage} Run this again.") from outage
        self.stdout.write(f"Checked {done:,} uploads against the public bucket.")
