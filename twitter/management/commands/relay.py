import signal
import threading
from importlib import import_module
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from core.postgres import watchdog
from outbox import relay
from regions import follower
from twitter.subscriptions import CHORES


class Command(BaseCommand):
    help = "Hand the outbox's jobs to Celery, until SIGINT or SIGTERM. `twite up` runs one."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        import_module("twitter.celery")  # Sets up the app that tasks are sent through.
        watchdog.enable()
        stopping = threading.Event()
        for signum in (signal.SIGINT, signal.SIGTERM):
            signal.signal(signum, lambda *_: stopping.set())
        if settings.IS_SECOND_REGION:
            follower.run(stopping)
        else:
            relay.run(stopping, CHORES)
