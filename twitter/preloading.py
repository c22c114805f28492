"""Loading code before a server forks or serves: its processes share it, and no caller waits."""

import gc
from importlib import import_module

import django
from django.conf import settings

from core.postgres import watchdog


def for_jobs() -> None:
    django.setup()
    import_module("twitter.subscriptions")
    watchdog.enable()
    gc.freeze()  # Or a full collection copies every page, in the middle of somebody's request.


def for_requests() -> None:
    django.setup()
    import_module(settings.ROOT_URLCONF)
    for_jobs()  # Requests run the inline ones.
