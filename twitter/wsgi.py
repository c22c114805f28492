import os
import re
from contextlib import closing
from typing import Any

from django.conf import settings
from django.core.cache import close_caches
from django.core.handlers.base import reset_urlconf
from django.core.signals import request_finished, request_started
from django.core.wsgi import get_wsgi_application
from django.db import close_old_connections, reset_queries
from django.http import HttpResponse
from django.utils.module_loading import import_string

from core import metrics
from core.cache import leases
from twitter import environment, preloading

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "twitter.settings")

environment.require("DATABASE_URL", "REDIS_URL", "TWITE_SECRET_KEY")

metrics.share(settings.METRICS_DIR)
if not settings.IS_SECOND_REGION:  # Which has only its short lease.
    leases.enable()
_django = get_wsgi_application()
# Each walks every connection or cache. The next request begins by closing old connections anyway.
request_started.disconnect(reset_queries)
request_finished.disconnect(close_old_connections)
request_finished.disconnect(close_caches)
request_finished.disconnect(reset_urlconf)  # No request sets another.
_NOT_THE_BOUNDARY = re.compile(r";(?!\s*boundary=)[^;]*", re.IGNORECASE)


def _through_django(environ: dict[str, Any], start_response: Any) -> Any:
    # Django would decode even the query string by `charset`, and fail ahead of all middleware.
    if ";" in (content_type := environ.get("CONTENT_TYPE", "")):
        environ["CONTENT_TYPE"] = _NOT_THE_BOUNDARY.sub("", content_type)
    response = _django(environ, start_response)
    if not isinstance(response, HttpResponse):
        return response
    # granian sends a list in one go, and streams anything else through a channel.
    with closing(response):
        return [response.content]


preloading.for_requests()
application = import_string("api.express.Express")(_through_django)  # Only once Django is set up.
