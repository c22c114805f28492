import logging
import os
from typing import Any

from celery import Celery, bootsteps, signals
from celery.worker import consumer, state
from kombu import Connection

from core import heartbeat
from twitter import environment, preloading

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "twitter.settings")
os.environ.setdefault("CELERY_SKIP_CHECKS", "1")  # They would load every view into each worker.

environment.require("DATABASE_URL", "REDIS_URL", "CELERY_BROKER_URL")

log = logging.getLogger(__name__)

RECONNECT_SECONDS = 2


class Consumer(consumer.Consumer):
    def ensure_connected(self, conn: Connection) -> Connection:
        """Retry at a steady pace. Celery's own pauses grow to 30 s, and have no setting."""
        conn.ensure_connection(
            lambda error, pause: log.warning("Waiting for the broker: %s", error),
            interval_start=RECONNECT_SECONDS,
            interval_step=0,
            interval_max=RECONNECT_SECONDS,
            callback=state.maybe_shutdown,
        )
        return conn


class Heartbeat(bootsteps.StartStopStep):
    """Beats from the loop that takes tasks, which runs only while the broker is connected."""

    requires = ("celery.worker.consumer.tasks:Tasks",)
    timer: Any = None

    def start(self, parent: Any) -> None:
        self.timer = parent.timer.call_repeatedly(heartbeat.INTERVAL_SECONDS, heartbeat.beat)

    def stop(self, parent: Any) -> None:
        if self.timer:
            self.timer.cancel()


@signals.worker_init.connect
def _preload(**details: Any) -> None:
    preloading.for_jobs()


@signals.worker_process_shutdown.connect
def _finish_sending(**details: Any) -> None:
    from accounts.mail import delivery  # Django is not set up when this module loads.
    from twitter.subscriptions import SENDER

    SENDER.stop()
    delivery.stop()


app = Celery("twite", include=["outbox.tasks", "regions.fan_out"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.worker_consumer = f"{__name__}:Consumer"
app.steps["consumer"].add(Heartbeat)
app.set_default()
