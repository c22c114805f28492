"""Members and staff of a real stack, over HTTP alone, so that they work on any release."""

from functools import partialmethod
from urllib.parse import urlsplit

import httpx

PASSWORD = "three red kites"
# Making this takes longer than a request.
_TLS = httpx.create_ssl_context()


class Member:
    """`url` may be changed, to follow the site to another server."""

    def __init__(self, url, token=None, user_id=None):
        self.url, self.token, self.id = url, token, user_id
        self.cookies = httpx.Cookies()

    @classmethod
    def join(cls, url, name):
        form = {"username": name, "email": f"{name}@example.com", "password": PASSWORD}
        made = cls(url).post("/v1/users", form)
        return cls(url, made["token"], made["user"]["id"])

    def send(self, method, link, json=None, **options):
        """The response, whatever its status. Of a whole URL, only the path and query count."""
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        path = urlsplit(link)._replace(scheme="", netloc="").geturl()
        with httpx.Client(cookies=self.cookies, verify=_TLS, trust_env=False, timeout=60) as http:
            headers |= options.pop("headers", {})
            response = http.request(method, self.url + path, json=json, headers=headers, **options)
        self.cookies = http.cookies
        return response

    def call(self, method, link, json=None, **options):
        response = self.send(method, link, json, **options)
        assert response.is_success, f"{method} {link}: {response.status_code} {response.text}"
        return response.json() if response.content else None

    get = partialmethod(call, "GET")
    post = partialmethod(call, "POST")
    patch = partialmethod(call, "PATCH")
    delete = partialmethod(call, "DELETE")

    def tweet(self, text, **fields):
        return self.post("/v1/tweets", {"text": text, **fields})["id"]

    def upload(self, content, **fields):
        return self.post("/v1/media", files={"file": content}, data=fields)["id"]

    def all(self, path, **query):
        page = self.get(path, params=query)
        rest = page["next_cursor"] and self.all(path, **query | {"cursor": page["next_cursor"]})
        return page["data"] + (rest or [])

    def ids(self, path, **query):
        return [item["id"] for item in self.all(path, **query)]

    def submit(self, path, **fields):
        """Open a page of the admin and post its form, which must be accepted."""
        self.send("GET", path).raise_for_status()
        fields["csrfmiddlewaretoken"] = self.cookies["csrftoken"]
        response = self.send("POST", path, data=fields)
        assert response.is_redirect, response.text
