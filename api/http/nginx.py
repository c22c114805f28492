"""What Twite's own nginx says about a request, in a header that it always overwrites.

`X-Twite-Proxy: PEER` is an ordinary request. `PEER ask METHOD LENGTH` asks whether a large body
may be spooled, and `PEER unread METHOD LENGTH` is a request whose body was not. A chunked body has
no LENGTH. Only a server on nginx's private sockets may believe the header.
"""

import io
from collections.abc import Iterable
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from api.http import gate
from core import downloads
from core.errors import unavailable
from idgen import MAX_ID


class BehindNginx:
    def __init__(self, application: WSGIApplication) -> None:
        self._application = application
        self._gate = gate.Gate()

    def __call__(self, environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        environ["REMOTE_ADDR"], _, note = environ.pop("HTTP_X_TWITE_PROXY", "").partition(" ")
        environ[downloads.BEHIND_NGINX] = True
        if not note:
            return self._application(environ, start_response)
        kind, environ["REQUEST_METHOD"], *length = note.split()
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
