"""What Twite's own nginx says about a request, in a header that it always overwrites.

    X-Twite-Proxy: PEER                       an ordinary request
    X-Twite-Proxy: PEER ask METHOD LENGTH     may this large body be spooled?
    X-Twite-Proxy: PEER unread METHOD LENGTH  a request whose body was not
    X-Twite-Proxy: PEER unfetched GET         a request whose file nginx could not get

A chunked body has no LENGTH. Only a server on nginx's private sockets may believe the header.
"""

import io
import logging
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from api.http import gate
from core import downloads
from core.errors import unavailable
from idgen import MAX_ID

log = logging.getLogger(__name__)


class BehindNginx:
    def __init__(self, application: WSGIApplication) -> None:
        self._application = application
        self._gate = gate.Gate()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ["REMOTE_ADDR"], _, note = environ.pop("HTTP_X_TWITE_PROXY", "").partition(" ")
        if not note:
            environ[downloads.BEHIND_NGINX] = True
            return self._application(environ, start_response)
        kind, environ["REQUEST_METHOD"], *length = note.split()
        if kind == "unfetched":
            log.warning("nginx could not fetch a stored file, so a web thread sends it.")
            return self._application(environ, start_response)
        if kind == "ask":
            environ["CONTENT_LENGTH"] = "".join(length)
            environ.pop("CONTENT_TYPE", None)  # Django would decode the query by its `charset`.
            return self._gate(environ, start_response)
        environ["CONTENT_LENGTH"] = "".join(length) or str(MAX_ID)  # Chunks that passed the limit.
        environ["wsgi.input"] = _Unread()
        environ[gate.UNREAD] = True
        return self._application(environ, start_response)


class _Unread(io.RawIOBase):
    """A view reads this only if what made the gate refuse has changed since."""

    def read(self, size: int = -1) -> bytes:
        raise unavailable("The body was not accepted. Send it again.")
