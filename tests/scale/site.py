"""A running Twite as its users reach it."""

import secrets

import httpx

from tests.stack.harness import wait_for

UNLIMITED = {"TWITE_RATE_LIMITS": "off"}


class Member:
    def __init__(self, url, name):
        self._http, self.url = httpx.Client(trust_env=False, timeout=60), url
        password = self.password = secrets.token_hex(12)
        account = {"username": name, "email": f"{name}@example.com", "password": password}
        self.token = self.post("/v1/users", account)["token"]
        self._http.headers["Authorization"] = f"Bearer {self.token}"
        self.id = self.get("/v1/users/me")["id"]

    def send(self, method, path, *, via=None, **options):
        return self._http.request(method, (via or self.url) + path, **options)

    def get(self, path, *, via=None, **query):
        return self.send("GET", path, via=via, params=query).raise_for_status().json()

    def post(self, path, body=None, *, via=None):
        return self.send("POST", path, via=via, json=body).raise_for_status().json()

    def tweet(self, text, *, via=None, **fields):
        return self.post("/v1/tweets", {"text": text, **fields}, via=via)["id"]

    def ids(self, path, **query):
        page = self.get(path, **query)
        found = [each["id"] for each in page["data"]]
        if page["next_cursor"]:
            found += self.ids(path, **{**query, "cursor": page["next_cursor"]})
        return found

    def comes_to_see(self, path, tweets, **query):
        newest_first = sorted(tweets, key=int, reverse=True)
        wait_for(lambda: self.ids(path, **query) == newest_first, seconds=60)
