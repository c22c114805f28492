"""Clients of /v1, through Django's whole request path. Every answer is held to the schema."""

import json
from functools import partialmethod

import django.test
from django.http import HttpResponse

from accounts.auth import tokens
from accounts.models import User
from api.express import Express
from tests import contract


class ThroughExpress:
    """The test client's handler behind the express lane, as Django is in a web process."""

    def __init__(self, handler):
        self._handler, self._express = handler, Express(self._pass_on)

    def _pass_on(self, environ, start_response):
        response = self._handler(environ)
        start_response(f"{response.status_code} {response.reason_phrase}", list(response.items()))
        return response

    def __call__(self, environ):
        started = []
        answer = self._express(environ, lambda *head: started.extend(head))
        if not isinstance(answer, list):
            return answer
        response = HttpResponse(answer, headers=started[1])
        response.wsgi_request = None
        return response


class Client:
    def __init__(self, token=None):
        self.token = token
        self.http = django.test.Client(
            headers={"Authorization": f"Bearer {token}"} if token else {}
        )
        self.http.handler = ThroughExpress(self.http.handler)

    def send(self, method, path, body=None, *, headers=None, **query):
        """The response, whatever its status. A body of bytes goes as it is."""
        headers = {"Content-Type": "application/json", **(headers or {})}
        response = self.http.generic(
            method.upper(),
            path,
            body if isinstance(body, bytes) else b"" if body is None else json.dumps(body),
            headers.pop("Content-Type"),
            headers=headers,
            query_params={name: value for name, value in query.items() if value is not None},
        )
        contract.check(method.lower(), path, response)
        return response

    def call(self, method, path, body=None, *, status=None, **options):
        """The decoded answer, which must have `status`, or else be a success."""
        response = self.send(method, path, body, **options)
        is_expected = response.status_code == status if status else response.status_code < 300
        assert is_expected, f"{method} {path}: {response.status_code} {response.content!r}"
        return response.json() if response.content else None

    get = partialmethod(call, "get")
    post = partialmethod(call, "post")
    patch = partialmethod(call, "patch")
    delete = partialmethod(call, "delete")

    def pages(self, path, **query):
        page = {"next_cursor": None}
        while True:
            page = self.get(path, cursor=page["next_cursor"], **query)
            yield page
            if page["next_cursor"] is None:
                return

    def all(self, path, **query):
        """A list, paged to its end."""
        return [item for page in self.pages(path, **query) for item in page["data"]]

    def ids(self, path, **query):
        return [item["id"] for item in self.all(path, **query)]


class Person(Client):
    """An account and its client. Ids are strings, as in the API."""

    def __init__(self, user):
        super().__init__(tokens.issue(user.id))
        self.id, self.name = str(user.id), user.username

    @classmethod
    def create(cls, name, **fields):
        """Without a password, which is slow to hash."""
        return cls(User.objects.create(username=name, **{"display_name": name, **fields}))

    def tweet(self, text="hello", **fields):
        """Post, and return the tweet's id."""
        return self.post("/v1/tweets", {"text": text, **fields}, status=201)["id"]

    def home(self, **query):
        return self.ids("/v1/timeline/home", **query)

    def edit(self, **changes):
        return self.patch("/v1/users/me", changes)

    def _to_account(self, method, action, other, **options):
        return self.call(method, f"/v1/users/{other.id}/{action}", **options)

    def _to_tweet(self, method, action, tweet_id, **options):
        return self.call(method, f"/v1/tweets/{tweet_id}/{action}", **options)

    follow = partialmethod(_to_account, "post", "follow")
    unfollow = partialmethod(_to_account, "delete", "follow")
    block = partialmethod(_to_account, "post", "block")
    unblock = partialmethod(_to_account, "delete", "block")
    mute = partialmethod(_to_account, "post", "mute")
    unmute = partialmethod(_to_account, "delete", "mute")
    like = partialmethod(_to_tweet, "post", "like")
    unlike = partialmethod(_to_tweet, "delete", "like")
    retweet = partialmethod(_to_tweet, "post", "retweet")
    unretweet = partialmethod(_to_tweet, "delete", "retweet")
    bookmark = partialmethod(_to_tweet, "post", "bookmark")
    unbookmark = partialmethod(_to_tweet, "delete", "bookmark")
