import os

from celery import Celery

from twitter import environment

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "twitter.settings")

environment.require("DATABASE_URL", "REDIS_URL", "CELERY_BROKER_URL")

app = Celery("twite", include=["outbox.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()
