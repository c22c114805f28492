from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from twitter.doctor.checks import examine


class Command(BaseCommand):
    help = "Check this deployment, and say how to mend what is wrong. It changes nothing."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--all-counts", action="store_true", help="check every count, not a sample"
        )
        parser.add_argument(
            "--all-files", action="store_true", help="check every file in a bucket, not the newest"
        )

    def handle(self, *args: Any, all_counts: bool, all_files: bool, **options: Any) -> None:
        styles = {"ok": self.style.SUCCESS, "warn": self.style.WARNING, "FAIL": self.style.ERROR}
        failures = 0
        for finding in examine(all_counts=all_counts, all_files=all_files):
            self.stdout.write(f"{styles[finding.level](finding.level.ljust(4))}  {finding.text}")
            if finding.remedy:
                self.stdout.write(f"      {finding.remedy}")
            failures += finding.level == "FAIL"
        if failures:
            raise CommandError(f"{failures} of the checks failed.")
