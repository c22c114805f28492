"""Accounts that have a password, and a mail server for them."""

import email
import email.policy
import functools
import re

import django.test
from aiosmtpd.controller import Controller
from django.contrib.auth.hashers import make_password

from accounts.mail import sending
from tests.client import Client, Person
from tests.jobs import drain
from twitter.stack.ports import free_port

PASSWORD = "plum tree in winter"
NEW_PASSWORD = "quince tree in spring"

_hashed = functools.cache(make_password)


def member(name, **fields):
    return Person.create(name, password=_hashed(PASSWORD), email=f"{name}@example.org", **fields)


def client_at(address):
    client = Client()
    client.http = django.test.Client(REMOTE_ADDR=address)
    return client


def sign_up(name, *, status=201, client=None, **fields):
    body = {"username": name, "email": f"{name}@example.org", "password": PASSWORD, **fields}
    return (client or Client()).post("/v1/users", body, status=status)


def sign_in(name, password=PASSWORD, /, *, status=201, client=None, **fields):
    body = {"username": name, "password": password, **fields}
    return (client or Client()).post("/v1/tokens", body, status=status)


class MailServer:
    def __init__(self):
        self.port = free_port()
        self.received = []
        self.refusals = {}  # The reply to each of these recipients.
        self._controller = None

    def start(self, **options):
        self._controller = Controller(self, hostname="127.0.0.1", port=self.port, **options)
        self._controller.start()

    def stop(self):
        if self._controller:
            self._controller.stop()
            self._controller = None

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        self.received.append(email.message_from_bytes(envelope.content, policy=email.policy.SMTP))
        return "250 OK"

    def collect(self):
        """Do the relay's and the workers' part, and take what has arrived."""
        sending.call_for_worker()
        drain()
        sending.wait()
        arrived, self.received = self.received, []
        return arrived

    def link(self):
        (message,) = self.collect()
        return link_in(message.get_content())


def link_in(text):
    return re.search(r"/[a-z-]+\?key=\S+", text)[0]
