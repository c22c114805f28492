"""The one client for addresses that come from users.

It takes only https, connects only to addresses that `targets` allows, follows no redirect, and
bounds time and size. Requests wait together on one event loop, so a slow one holds only a socket.
"""

import asyncio
import socket
import ssl
import threading
import time
from concurrent.futures import Future, ThreadPoolExecutor
from ipaddress import ip_address

import aiohttp
from django.conf import settings

from core.outbound import targets
from core.outbound.messages import Outcome, Post

# For the whole exchange, from looking the name up to the last byte.
SECONDS = 10.0
MAX_ANSWER_BYTES = 4096
# A look-up blocks a thread. They are started as needed, so a dead name server delays no other.
_MAX_LOOKUPS = 400


class Client:
    """Keeps a thread and its connections until it is closed."""

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._loop.set_default_executor(ThreadPoolExecutor(_MAX_LOOKUPS, "look-up"))
        self._thread = threading.Thread(target=self._loop.run_forever, name="outbound", daemon=True)
        self._thread.start()
        self._session = asyncio.run_coroutine_threadsafe(_open_session(), self._loop).result()

    def send(self, post: Post) -> Future[Outcome]:
        """Returns at once. A refusal or a network error is an outcome too, not an exception."""
        return asyncio.run_coroutine_threadsafe(self._exchange(post), self._loop)

    def close(self) -> None:
        asyncio.run_coroutine_threadsafe(self._session.close(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    async def _exchange(self, post: Post) -> Outcome:
        if fault := targets.fault_in(post.url):
            return Outcome(0, error=fault)
        started = time.monotonic()
        try:
            async with (
                asyncio.timeout(SECONDS),
                self._session.post(
                    post.url, data=post.body, headers=post.headers, allow_redirects=False
                ) as response,
            ):
                body = await _start_of(response.content)
        except (aiohttp.ClientError, OSError, ValueError) as error:
            return Outcome(time.monotonic() - started, error=_describe(error))
        wait = response.headers.get("Retry-After", "")
        retry_after = int(wait) if wait.isdecimal() and len(wait) < 10 else 0
        return Outcome(time.monotonic() - started, response.status, body, retry_after)


async def _open_session() -> aiohttp.ClientSession:
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(
            limit=0, ssl=ssl.create_default_context(), socket_factory=_checked_socket
        ),
        cookie_jar=aiohttp.DummyCookieJar(),
        auto_decompress=False,
        headers={"User-Agent": f"Twite (+{settings.BASE_URL})", "Accept-Encoding": "identity"},
    )


def _checked_socket(target: aiohttp.AddrInfoType) -> socket.socket:
    """Called with the very address to connect to, so a name cannot resolve anew after the check."""
    family, kind, protocol, _, address = target
    if not targets.is_allowed(ip_address(address[0])):
        raise OSError(targets.PRIVATE)
    return socket.socket(family, kind, protocol)


async def _start_of(content: aiohttp.StreamReader) -> bytes:
    try:
        return await content.readexactly(MAX_ANSWER_BYTES)
    except asyncio.IncompleteReadError as shorter:
        return shorter.partial


def _describe(error: Exception) -> str:
    """Never with the URL, whose path is often a secret."""
    match error:
        case TimeoutError():
            return f"There was no whole answer within {SECONDS:g} seconds."
        case aiohttp.ClientConnectorDNSError():
            return "The host's name could not be resolved."
        case aiohttp.ClientConnectorCertificateError():
            return "The certificate is not trusted, has expired, or is for another name."
        case aiohttp.ClientSSLError():
            return "The TLS handshake failed."
        case aiohttp.ClientConnectorError() if error.os_error.args == (targets.PRIVATE,):
            return targets.PRIVATE
        case aiohttp.ClientConnectorError():
            return "The connection was refused, or the host is unreachable."
        case ValueError():
            return "This is not a valid URL."
    return "The connection was cut, or the answer was not HTTP."
