"""A log line and the metrics for each request."""

import logging
import re

from django.utils.encoding import escape_uri_path

from core import metrics
from core.logs import without_keys

log = logging.getLogger("twite.access")

LONGEST_PATH = 300
_PLAIN_PATH = re.compile(r"[\w/.-]*", re.ASCII)


def record(method: str, path: str, route: str, status: int, seconds: float) -> None:
    """Never give it the query, which holds what people search for and the keys of mailed links."""
    metrics.count_request(method, route, status, seconds)
    if log.isEnabledFor(logging.INFO):
        if path != route:
            path = path[:LONGEST_PATH]
            path = without_keys(path if _PLAIN_PATH.fullmatch(path) else escape_uri_path(path))
        ms = round(seconds * 1000, 1)
        # As `log.info` would, but without its search of the stack for a file and a line.
        line = f"{method} {path} {status} {ms} ms"
        record = logging.LogRecord(log.name, logging.INFO, "", 0, line, None, None)
        record.fields = {"method": method, "path": path, "route": route, "status": status, "ms": ms}
        log.handle(record)
