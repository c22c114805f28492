"""Reading server-sent events as a browser does, and following a real stack's stream."""

import json
import queue
import socket
import threading
import time
from contextlib import closing, suppress
from http.client import HTTPConnection, HTTPException
from typing import NamedTuple


class Event(NamedTuple):
    name: str
    data: object
    id: str | None

    @property
    def about(self):
        """Its name, and the id of its tweet or notification."""
        return self.name, self.data.get("id") if isinstance(self.data, dict) else self.data


class Parser:
    def __init__(self, last_id=None):
        self.last_id = last_id
        self._rest, self._fields = b"", {}

    def feed(self, data):
        *lines, self._rest = (self._rest + data).split(b"\n")
        for line in lines:
            if line:
                name, _, value = line.decode().partition(":")
                self._fields[name] = value.removeprefix(" ")
                continue
            fields, self._fields = self._fields, {}
            self.last_id = fields.get("id", self.last_id)
            if text := fields.get("data"):
                data = json.loads(text) if text.startswith("{") else text
                yield Event(fields["event"], data, self.last_id)


class Follower:
    """Reads in a thread. With `resumes`, it comes back with its last id while the stack runs."""

    def __init__(self, stack, token, *, port=None, resumes=False):
        self.last_id, self.connects = None, 0
        self.events = queue.SimpleQueue()
        self.ended = threading.Event()
        self._stack, self._token, self._resumes = stack, token, resumes
        self._port = port or stack.port
        self._first = self._connect()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        self._resumes = False
        while self._thread.is_alive():
            with suppress(OSError):
                self._socket.shutdown(socket.SHUT_RDWR)
            self._thread.join(0.1)

    def next(self, seconds=15):
        return self.events.get(timeout=seconds)

    def take(self, count):
        return [self.next().about for _ in range(count)]

    def _connect(self):
        headers = {"Authorization": f"Bearer {self._token}"}
        if self.last_id:
            headers["Last-Event-ID"] = self.last_id
        connection = HTTPConnection("127.0.0.1", self._port, timeout=60)
        connection.request("GET", "/v1/stream", headers=headers)
        self._socket = connection.sock
        response = connection.getresponse()
        if response.status != 200:
            with closing(connection):
                raise HTTPException(f"{response.status} {response.read()!r}")
        self.connects += 1
        return connection, response

    def _run(self):
        while self._first or (self._resumes and self._stack.process.poll() is None):
            with suppress(OSError, HTTPException):
                (connection, response), self._first = self._first or self._connect(), None
                parser = Parser(self.last_id)
                with closing(connection):
                    while data := response.read1():
                        for event in parser.feed(data):
                            self.events.put(event)
                        self.last_id = parser.last_id
            time.sleep(0.2 if self._resumes else 0)
        self.ended.set()
