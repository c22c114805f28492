from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import DatabaseError, transaction
from psycopg import pq
from psycopg.conninfo import make_conninfo

from core import sql
from core.models import CacheLease
from core.times import rfc3339
from outbox.models import Region
from twitter import environment

_NEXT = (
    "Start this region again without TWITE_REGION_PRIMARY_URL and "
    "TWITE_REGION_PRIMARY_DATABASE_URL, and send every client here."
)


class Command(BaseCommand):
    help = "Make this second region's replica the primary, once the first region is off for good."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--yes", action="store_true", help="the first region cannot come back")

    def handle(self, *args: Any, yes: bool, **options: Any) -> None:
        if not settings.IS_SECOND_REGION:
            raise CommandError("This is not a second region: TWITE_REGION_PRIMARY_URL is unset.")
        if _first_region_answers():
            raise CommandError("The first region's Postgres still answers. Stop it first.")
        region = Region.objects.filter(name=settings.REGION)
        if heard := region.values_list("committed_until", flat=True).first():
            self.stdout.write(f"The replica has every write up to {rfc3339(heard)}.")
        if not yes:
            raise CommandError(
                "Later writes may be lost. See that the first region cannot start again, "
                "and add --yes."
            )
        try:
            if False in sql.column("SELECT pg_promote() WHERE pg_is_in_recovery()"):
                raise CommandError("The replica is still replaying its log. Run this again.")
        except DatabaseError as error:
            raise CommandError(f"Promote it yourself, and run this again: {error}") from None
        with transaction.atomic():
            CacheLease.objects.all().delete()  # Or the new cache would wait a minute for them.
            region.delete()
        self.stdout.write(f"Promoted. {_NEXT}")


def _first_region_answers() -> bool:
    url = environment.text("TWITE_REGION_PRIMARY_DATABASE_URL", "")
    # A refusal, such as of a password, is an answer too.
    return pq.PGconn.ping(make_conninfo(url, connect_timeout=5).encode()) != pq.Ping.NO_RESPONSE
