"""An app's own server, as a client of /v1/server."""

from functools import partialmethod
from unittest import mock

from core import switches
from core.cache import generation
from integrations import keys
from tests.client import Client, Person


class AppServer(Client):
    def __init__(self, name="garden"):
        # This is the only process, so it can look at once instead of waiting for the others.
        generation.stop_polling()
        with mock.patch.object(switches, "wait_until_known", generation.poll):
            self.key, secret = keys.create(name)
        super().__init__(secret)
        self.cursor = None

    put = partialmethod(Client.call, "put")

    def token_for(self, external_id, **fields):
        return self.post(f"/v1/server/users/{external_id}/tokens", fields, status=201)["token"]

    def member(self, name, **profile):
        """A new account whose external id is its name, with a token."""
        user = self.put(f"/v1/server/users/{name}", {"username": name, **profile}, status=200)
        person = Person.__new__(Person)
        Client.__init__(person, self.token_for(name))
        person.id, person.name = user["id"], name
        return person

    def follow(self, *pairs):
        return self.post("/v1/server/follows", {"pairs": pairs}, status=200)

    def act(self, kind, status=201, **target):
        body = {"kind": kind, "reason": "Against the rules.", **target}
        return self.post("/v1/server/actions", body, status=status)

    def events(self, **query):
        """Those since the last call."""
        found = []
        while True:
            page = self.get("/v1/server/events", cursor=self.cursor, **query)
            self.cursor = page["next_cursor"]
            if not page["data"]:
                return found
            found += page["data"]

    def news(self):
        return [(each["type"], each["data"]) for each in self.events()]
