"""OpenSearch's REST API, behind short time-outs and a circuit breaker."""

import logging
import time
from collections.abc import Collection
from typing import Any
from urllib.parse import unquote, urlsplit

import msgspec
import urllib3

from core.outages import Outage

log = logging.getLogger(__name__)

READ_SECONDS = 2.0
WRITE_SECONDS = 10.0
# After a call that got no answer, calls fail at once for this long.
REST_SECONDS = 2.0
_CONNECTIONS = 8


class Client:
    def __init__(self, url: str) -> None:
        parts = urlsplit(url)
        self._base = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path.rstrip('/')}"
        login = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}"
        self._headers = urllib3.make_headers(
            basic_auth=login if parts.username else None, basic_auth_encoding="utf-8"
        )
        self._pool = urllib3.PoolManager(maxsize=_CONNECTIONS, retries=False)
        self._resting_until = 0.0

    @property
    def is_resting(self) -> bool:
        return time.monotonic() < self._resting_until

    def call(
        self,
        method: str,
        path: str,
        body: object = None,
        *,
        seconds: float | None = None,
        expected: Collection[str] = (),
    ) -> Any:
        """The answer, or None for an error of an `expected` type. A list goes as JSON lines."""
        if self.is_resting:
            raise Outage("Search")
        is_lines = isinstance(body, list)
        encoder = msgspec.json.Encoder()
        content = encoder.encode_lines(body) if isinstance(body, list) else encoder.encode(body)
        content_type = "application/x-ndjson" if is_lines else "application/json"
        try:
            response = self._pool.request(
                method,
                f"{self._base}/{path}",
                body=None if body is None else content,
                headers={**self._headers, "Content-Type": content_type},
                timeout=urllib3.Timeout(connect=1, read=seconds or WRITE_SECONDS),
            )
            answer = msgspec.json.decode(response.data)
        except (urllib3.exceptions.HTTPError, msgspec.DecodeError) as error:
            self._resting_until = time.monotonic() + REST_SECONDS
            log.warning("OpenSearch gave no answer that can be read: %s", error)
            raise Outage("Search") from error
        if response.status < 300:
            return answer
        cause = answer.get("error")
        if isinstance(cause, dict) and cause.get("type") in expected:
            return None
        raise failure(response.status, cause)


def failure(status: int, cause: object) -> Exception:
    """Only a 400 is our own fault. A full disk or a changed password passes, like a restart."""
    if status == 400:
        return RuntimeError(f"OpenSearch refused a request: {cause}")
    log.warning("OpenSearch answered %s: %s", status, cause)
    return Outage("Search")
