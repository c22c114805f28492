import json
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from core.times import rfc3339
from idgen import Snowflake, Tid, base62


class Command(BaseCommand):
    help = "Decode a Snowflake, a base62 id or a TID."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("value", help="digits alone are read as a decimal Snowflake")
        parser.add_argument("--json", action="store_true", help="print one JSON object")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            fields = describe(options["value"].strip())
        except ValueError as error:
            raise CommandError(f"Cannot read {options['value']!r}: {error}.") from None
        if options["json"]:
            self.stdout.write(json.dumps(fields))
        else:
            for name, value in fields.items():
                self.stdout.write(f"{name:<9}{value}")


def describe(value: str) -> dict[str, str | int]:
    if value.isascii() and value.isdigit():
        number = int(value)
    elif len(value) == 13:
        tid = Tid.parse(value)
        time = tid.time.isoformat(timespec="microseconds").replace("+00:00", "Z")
        return {"tid": value, "time": time, "clock_id": tid.clock_id}
    else:
        number = base62.decode(value)
    snowflake = Snowflake.from_int(number)
    return {
        "id": str(number),
        "time": rfc3339(snowflake.time),
        "worker": snowflake.worker,
        "sequence": snowflake.sequence,
        "base62": base62.encode(number),
    }
