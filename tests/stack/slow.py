"""Clients that are slow, or stall, on plain sockets."""

import io
import os
import select
import socket
from http.client import HTTPResponse

from PIL import Image

BOUNDARY = "kite"
MULTIPART = f"multipart/form-data; boundary={BOUNDARY}"


def noisy_png(side):
    """About three bytes a pixel, however it is compressed."""
    file = io.BytesIO()
    Image.frombytes("RGB", (side, side), os.urandom(3 * side * side)).save(file, "PNG")
    return file.getvalue()


def multipart(content):
    part = 'Content-Disposition: form-data; name="file"; filename="upload"'
    return f"--{BOUNDARY}\r\n{part}\r\n\r\n".encode() + content + f"\r\n--{BOUNDARY}--\r\n".encode()


def connect(port, *, source="127.0.0.1"):
    connection = socket.socket()
    # As over a real network. With loopback's own sizes, the kernel would take megabytes at once.
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 4096)
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_MAXSEG, 1400)
    connection.settimeout(10)
    connection.bind((source, 0))
    connection.connect(("127.0.0.1", port))
    return connection


def begin(port, method, path, token=None, headers=None):
    """Send a request's head, and leave the rest to the caller."""
    fields = {"Host": "twite", **(headers or {})}
    if token:
        fields["Authorization"] = f"Bearer {token}"
    lines = [f"{method} {path} HTTP/1.1", *(f"{name}: {text}" for name, text in fields.items())]
    connection = connect(port)
    connection.sendall("\r\n".join([*lines, "", ""]).encode())
    return connection


def begin_upload(port, token, size, path="/v1/media", method="POST"):
    return begin(port, method, path, token, {"Content-Type": MULTIPART, "Content-Length": size})


def stall(port, kind):
    """Before the request, within its head, or within a small body."""
    sent = (
        b"",
        b"GET /healthz HTTP/1.1\r\nHost: tw",
        b"POST /v1/tokens HTTP/1.1\r\nHost: twite\r\nContent-Length: 100\r\n\r\n{",
    )
    connection = connect(port)
    connection.sendall(sent[kind % len(sent)])
    return connection


def answer(connection):
    response = HTTPResponse(connection)
    response.begin()
    return response


def is_waiting(connection):
    """The server has neither answered nor closed it."""
    events = select.poll()
    events.register(connection, select.POLLIN)
    return not events.poll(0)
