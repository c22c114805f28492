import asyncio
import os
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from api.streams.server import Server
from twitter import environment, preloading
from twitter.stack.folder import DataFolder
from twitter.stack.ports import LOOPBACK
from twitter.stack.program import allow_many_open_files
from twitter.stack.status import pids


class Command(BaseCommand):
    help = "Serve the streams to Twite's nginx, until SIGINT or SIGTERM. `twite up` runs one."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--port", type=int, help="also listen here, for a proxy of your own")
        parser.add_argument("--host", default=LOOPBACK, help="for --port (default: %(default)s)")

    def handle(self, *args: Any, host: str, port: int | None, **options: Any) -> None:
        async def serve() -> None:
            await Server().serve((host, port) if port else None)

        environment.require("DATABASE_URL", "REDIS_URL")
        folder = DataFolder(settings.DATA_DIR)
        if folder.running() and folder.launcher_pid() != os.getppid() and pids(folder)["stream"]:
            # Ours would take its socket, and leave nginx without one when it ends.
            raise CommandError(f"The stack in {folder.path} already serves streams.")
        allow_many_open_files()
        preloading.for_requests()
        try:
            settings.DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)
            os.chdir(settings.DATA_DIR)
            asyncio.run(serve())
        except (OSError, OverflowError) as error:
            raise CommandError(f"Cannot listen: {error}") from error
