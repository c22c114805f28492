import logging
import os

from celery import Celery
from celery.worker import consumer, state
from kombu import Connection

from twitter import environment

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "twitter.settings")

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


app = Celery("twite", include=["outbox.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.worker_consumer = f"{__name__}:Consumer"
app.set_default()
