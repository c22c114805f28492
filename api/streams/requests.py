"""Between a connection's bytes and Django's requests and responses."""

import io
from typing import Any
from urllib.parse import unquote

import h11
from django.core.handlers.wsgi import WSGIRequest
from django.http import HttpResponse

MAX_HEAD_BYTES = 2**18  # As much as nginx passes on.


def new_parser() -> h11.Connection:
    return h11.Connection(h11.SERVER, max_incomplete_event_size=MAX_HEAD_BYTES)


def for_django(head: h11.Request, peer_address: str | None) -> WSGIRequest:
    """Without `peer_address`, it came by the private socket, where nginx names its own peer."""
    path, _, query = head.target.decode("latin-1").partition("?")
    environ: dict[str, Any] = {}
    for name, value in head.headers:
        if b"_" not in name:  # Or it could pass for one with a hyphen, which a proxy vouches for.
            key, text = "HTTP_" + name.decode().upper().replace("-", "_"), value.decode("latin-1")
            environ[key] = f"{environ[key]},{text}" if key in environ else text
    environ |= {
        "REMOTE_ADDR": peer_address or environ.get("HTTP_X_TWITE_PROXY", ""),
        "REQUEST_METHOD": head.method.decode(),
        "PATH_INFO": unquote(path, "latin-1"),
        "QUERY_STRING": query,
        "SERVER_NAME": "localhost",
        "SERVER_PORT": "80",
        "wsgi.url_scheme": "http",
        "wsgi.input": io.BytesIO(),
    }
    return WSGIRequest(environ)


def head_of(response: HttpResponse) -> bytes:
    """The body ends when the connection does."""
    lines = [f"HTTP/1.1 {response.status_code} {response.reason_phrase}"]
    lines += [f"{name}: {value}" for name, value in response.items()]
    return "\r\n".join([*lines, "Connection: close", "", ""]).encode("latin-1")
