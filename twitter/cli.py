"""The `twite` command: the launcher's commands, and Django's pointed at the running stack."""

import os
import sys
from importlib import import_module
from importlib.metadata import PackageNotFoundError, version

import django
from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import ManagementUtility, get_commands
from django.db import OperationalError

from core.outages import Outage
from twitter.stack import locations
from twitter.stack.errors import StackError
from twitter.stack.folder import DataFolder

NEED_NO_DATABASE = {
    "check",
    "diffsettings",
    "findstatic",
    "id",
    "makemigrations",
    "spectacular",
    "restore",
}
# The rest write to Postgres, or could be misled by a replica.
FOR_A_SECOND_REGION = {"doctor", "migrate", "promote", "relay", "shell", "showmigrations", "stream"}
STACK_HELP = """

[stack]
    up        start Postgres, Redis, the web server, the relay and the workers
    status    show the running stack
    restart   migrate and switch to the installed code, without dropping a request"""


class DjangoCommands(ManagementUtility):
    def main_help_text(self, commands_only: bool = False) -> str:
        own = "\nrestart\nstatus\nup" if commands_only else STACK_HELP
        return super().main_help_text(commands_only) + own


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "twitter.settings")
    try:
        _dispatch(sys.argv[1:])
    except (StackError, ImproperlyConfigured, Outage) as error:
        sys.exit(f"twite: {error}")
    except OperationalError as error:
        if "--traceback" in sys.argv:
            raise
        sys.exit(f"twite: Postgres failed: {' '.join(str(error).split())}")
    except KeyboardInterrupt:
        sys.exit(130)


def _dispatch(argv: list[str]) -> None:
    match argv:
        case ["--version" | "version"]:
            print(f"twite {_version()}")
        case ["help", "up" | "status" | "restart" as name]:
            _run_stack_command(name, ["--help"])
        case ["up", *args]:
            _load_settings()
            _run_stack_command("up", args)
        case ["status" | "restart" as name, *args]:
            _run_stack_command(name, args)
        case _:
            _run_django_command(argv)


def _run_stack_command(name: str, args: list[str]) -> None:
    try:
        # Imported late, so that Django's commands do not pay for the launcher.
        import_module(f"twitter.stack.{name}").main(args)
    except OSError as error:
        raise StackError(f"Cannot use the data folder {locations.data_dir()}: {error}") from error


def _run_django_command(argv: list[str]) -> None:
    folder = DataFolder(locations.data_dir())
    problem = _adopt_running_stack(folder)
    _load_settings()
    django.setup()
    if problem and _needs_database(argv) and not os.environ.get("DATABASE_URL"):
        raise problem
    if settings.IS_SECOND_REGION and _needs_database(argv) and argv[0] not in FOR_A_SECOND_REGION:
        raise StackError(f"This is a second region. Run `twite {argv[0]}` in the first.")
    DjangoCommands(["twite", *argv]).execute()


def _adopt_running_stack(folder: DataFolder) -> StackError | None:
    """Fill the gaps in the environment from the running stack, or return why that failed."""
    try:
        stack = folder.running()
    except OSError as error:
        return StackError(f"Cannot use the data folder {folder.path}: {error}")
    if stack is None:
        return folder.not_running()
    os.environ.update({k: v for k, v in stack.settings.items() if not os.environ.get(k)})
    return None


def _needs_database(argv: list[str]) -> bool:
    if not argv or {"--help", "-h"} & set(argv):
        return False
    return argv[0] in get_commands().keys() - NEED_NO_DATABASE


def _load_settings() -> None:
    """Have a bad value raise here, before Django defers the error or a server starts."""
    settings.INSTALLED_APPS  # noqa: B018


def _version() -> str:
    try:
        return version("twite")
    except PackageNotFoundError:
        return "(not installed)"


if __name__ == "__main__":
    main()
