"""A Mastodon app, through Django's whole request path. Every answer is held to `entities`."""

import io
import json
import re
from functools import partialmethod
from urllib.parse import parse_qs, urlencode, urlsplit

import django.test
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart

from tests.mastodon import entities

ENCODINGS = {
    "json": ("application/json", json.dumps),
    "form": ("application/x-www-form-urlencoded", lambda body: urlencode(body, doseq=True)),
    "multipart": (MULTIPART_CONTENT, lambda body: encode_multipart(BOUNDARY, body)),
}


class App:
    """Paths are taken to be under /api/v1/ unless they start with a slash."""

    def __init__(self, token=None):
        self.http = django.test.Client(
            headers={"Authorization": f"Bearer {token}"} if token else {}
        )

    def send(self, method, path, body=None, *, encoding="json", headers=None, **query):
        path = path if path.startswith("/") else f"/api/v1/{path}"
        content_type, encode = ENCODINGS[encoding]
        data = body if isinstance(body, bytes) else b"" if body is None else encode(body)
        response = self.http.generic(
            method.upper(), path, data, content_type, headers=headers, query_params=query
        )
        assert int(response["Content-Length"]) == len(response.content)
        entities.check(path.partition("?")[0], response.status_code, response.json())
        return response

    def call(self, method, path, body=None, *, status=200, **options):
        response = self.send(method, path, body, **options)
        assert response.status_code == status, f"{method} {path}: {response.content!r}"
        return response.json()

    get = partialmethod(call, "get")
    post = partialmethod(call, "post")
    put = partialmethod(call, "put")
    patch = partialmethod(call, "patch")
    delete = partialmethod(call, "delete")

    def toot(self, text="hello", *, expect=200, **fields):
        return self.post("statuses", {"status": text, **fields}, status=expect)

    def upload(self, content, *, path="/api/v2/media", status=200, **fields):
        body = {"file": file(content), **fields}
        return self.post(path, body, encoding="multipart", status=status)

    def ids(self, path, **query):
        return ids(self.get(path, **query))

    def pages(self, path, rel, **query):
        """The ids of each page, following `Link` until there is none."""
        for _ in range(1000):
            response = self.send("get", path, **query)
            yield ids(response.json())
            if not (link := links(response).get(rel)):
                return
            query = parse_qs(urlsplit(link).query)
        raise AssertionError("The links go round in a circle.")

    def down(self, path, **query):
        return [each for page in self.pages(path, "next", **query) for each in page]

    def up(self, path, min_id=0, **query):
        """Read from the oldest, and given newest first."""
        pages = list(self.pages(path, "prev", min_id=min_id, **query))
        return [each for page in reversed(pages) for each in page]


def ids(items):
    return [item["id"] for item in items]


def links(response):
    found = re.findall(r'<([^>]+)>; rel="(\w+)"', response.get("Link", ""))
    return {rel: url for url, rel in found}


def file(content):
    named = io.BytesIO(content)
    named.name = "upload.bin"
    return named
