"""What the stream process says of itself, to /metrics and the doctor."""

import os
import socket
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException

import msgspec
from django.conf import settings

from api.streams import address

PATH = "/.twite/stats"  # Answered on the private socket only, and nginx does not route it there.
_TIMEOUT_SECONDS = 2


class Stats(msgspec.Struct):
    open: int = 0
    most: int = 0
    messages: int = 0
    dropped: int = 0  # For reading too slowly, or not at all.
    lag_seconds: float = 0.0


def read() -> Stats | None:
    """None if no stream process answers in this data folder."""
    link = settings.DATA_DIR / address.LINK
    with suppress(OSError, HTTPException), closing(HTTPConnection("localhost")) as connection:
        connection.sock = socket.socket(socket.AF_UNIX)
        connection.sock.settimeout(_TIMEOUT_SECONDS)
        connection.sock.connect(min(str(link), os.path.relpath(link), key=len))
        connection.request("GET", PATH)
        return msgspec.json.decode(connection.getresponse().read(), type=Stats)
    return None
