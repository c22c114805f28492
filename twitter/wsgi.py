import os
from importlib import import_module

from django.conf import settings
from django.core.wsgi import get_wsgi_application

from twitter import environment

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "twitter.settings")

environment.require("DATABASE_URL", "REDIS_URL", "TWITE_SECRET_KEY")

application = get_wsgi_application()

# Now, so that the first request does not wait for them.
import_module(settings.ROOT_URLCONF)
import_module("twitter.subscriptions")
