"""Requests to the first region's web servers, over a link that may fall silent.

A slow answer looks the same as a cut link, so after half a second another request asks for a sign
of life. If none comes, every request is refused at once until one does.
"""

import logging
import threading
import time
from collections.abc import Iterator, Mapping
from concurrent.futures import Future, wait
from typing import NamedTuple

import urllib3
from urllib3 import BaseHTTPResponse
from urllib3.exceptions import HTTPError

from core.errors import Problem, unavailable

log = logging.getLogger(__name__)

SLOW_SECONDS = 0.5
ANSWER_SECONDS = 2
CHUNK_BYTES = 256 * 1024
_RETRY_SECONDS = 0.2
_CONNECTIONS_KEPT = 32
# As twitter/stack/nginx.conf allows, for a request and for one with a large body.
_READ_SECONDS, _UPLOAD_SECONDS = 120, 3600
_MOST_BUFFERED = 2**20

# With its content, unless that is too large to hold.
Answer = tuple[BaseHTTPResponse, bytes | None]


class Request(NamedTuple):
    method: str
    target: str
    headers: Mapping[str, str]
    body: bytes | Iterator[bytes] | None


class FirstRegion:
    def __init__(self, url: str) -> None:
        self._url = url
        self._pools = urllib3.PoolManager(maxsize=_CONNECTIONS_KEPT, retries=False)
        self._heard_at = 0.0
        self._cut = threading.Lock()  # Held while the link is taken to be cut.

    def send(self, request: Request) -> Answer:
        if self._cut.locked():
            raise _out_of_reach()
        answer: Future[Answer] = Future()

        def exchange() -> None:
            try:
                answer.set_result(self._exchange(request))
            except Exception as error:
                answer.set_exception(error)

        # A daemon, unlike an executor's thread, so that one that is given up holds up no exit.
        threading.Thread(target=exchange, name="passing-on", daemon=True).start()
        is_write = request.method not in ("GET", "HEAD", "OPTIONS")
        while wait([answer], SLOW_SECONDS).not_done:
            if self._is_silent():
                raise _out_of_reach(may_have_arrived=is_write)
        try:
            return answer.result()
        except HTTPError as error:
            log.warning("The first region did not answer: %s", type(error).__name__)
            raise _out_of_reach(may_have_arrived=is_write) from error

    def _is_silent(self) -> bool:
        if self._cut.locked():
            return True
        if time.monotonic() < self._heard_at + SLOW_SECONDS or self._is_alive():
            return False
        if self._cut.acquire(blocking=False):
            log.warning("The first region has stopped answering, so what needs it is refused")
            threading.Thread(target=self._await_answer, name="probe", daemon=True).start()
        return True

    def _exchange(self, request: Request) -> Answer:
        is_upload = isinstance(request.body, Iterator)
        # urllib3 sends under the time-out for connecting. Silence is for `send` to notice.
        seconds = _UPLOAD_SECONDS if is_upload else _READ_SECONDS
        answer = self._pools.connection_from_url(self._url).urlopen(
            request.method,
            request.target,
            headers=request.headers,
            body=request.body,
            timeout=seconds,
            redirect=False,
            preload_content=False,
        )
        self._heard_at = time.monotonic()
        is_small = answer.length_remaining is not None and answer.length_remaining <= _MOST_BUFFERED
        return answer, answer.read(decode_content=False) if is_small else None

    def _is_alive(self) -> bool:
        try:
            self._pools.request(
                "GET", f"{self._url}/healthz", timeout=urllib3.Timeout(total=ANSWER_SECONDS)
            )
        except HTTPError:
            return False
        self._heard_at = time.monotonic()
        return True

    def _await_answer(self) -> None:
        self._pools.clear()  # Its connections may be dead without knowing it.
        while not self._is_alive():
            time.sleep(_RETRY_SECONDS)
        log.warning("The first region answers again")
        self._cut.release()


def _out_of_reach(*, may_have_arrived: bool = False) -> Problem:
    doubt = ", though this may have got there" if may_have_arrived else ""
    return unavailable(f"The region that stores everything is out of reach{doubt}. Try again soon.")
