"""The drill's reads, each of which is held to the model as it arrives."""

import random
from urllib.parse import urlencode, urlsplit

from tests.drill import checks
from tests.drill.community import ORDINARY, STEADY


class Reader:
    def __init__(self, client, model, accounts):
        self.polled = {name: set() for name in STEADY}
        self._client, self._model, self._accounts = client, model, accounts
        self._poll_cursors = dict.fromkeys(STEADY)
        self._link = None

    def read_something(self):
        reads = [self.first_page, self.poll, self.look_up_tweet, self.try_token, self.open_link]
        random.choices(reads, [6, 3, 2, 1, 1])[0]()

    def first_page(self, viewer=None):
        """The names on it."""
        viewer = viewer or random.choice(ORDINARY)
        if not (answer := self._page(self._client.send, viewer)):
            return []
        self._client.report(checks.own_tweets_shown(self._model, viewer, answer.body, answer.span))
        if tweets := answer.body["data"]:
            self._link = urlsplit(tweets[0]["url"]).path
        return [checks.name_of(tweet) for tweet in tweets]

    def whole_home(self, viewer):
        return [tweet for page in self._pages(viewer) for tweet in page["data"]]

    def poll(self, viewer=None):
        viewer = viewer or random.choice(STEADY)
        pages = list(self._pages(viewer, since=self._poll_cursors[viewer]))
        self.polled[viewer].update(int(tweet["id"]) for page in pages for tweet in page["data"])
        self._poll_cursors[viewer] = pages[0]["poll_cursor"]

    def look_up_tweet(self, entry=None):
        entry = entry or random.choice(list(self._model.entries.values())[-60:])
        if entry.id and not entry.original:
            answer = self._client.send("GET", f"/v1/tweets/{entry.id}", expect=[200, 404])
            self._hold(answer, ("exists", entry.name), 200, f"{entry.name!r}")

    def try_token(self, token=None):
        for (each,) in [(token,)] if token else self._model.all("revoked")[-1:]:
            answer = self._client.send("GET", "/v1/users/me", each, expect=[200, 401])
            self._hold(answer, ("revoked", each), 401, "A revoked token")

    def open_link(self):
        """The HTML pages have error handling of their own."""
        if self._link:
            self._client.send("GET", self._link, expect=[200, 404])

    def _hold(self, answer, fact, status_if_true, what):
        if answer and (answer.status == status_if_true) not in self._model.possible(
            fact, answer.span
        ):
            self._client.report([f"{what} got {answer.status}"])

    def _pages(self, viewer, since=None):
        cursor = None
        while True:
            page = self._page(self._client.insist, viewer, limit=100, since=since, cursor=cursor)
            yield page.body
            if not (cursor := page.body["next_cursor"]):
                return

    def _page(self, send, viewer, **query):
        path = "/v1/timeline/home?" + urlencode({k: v for k, v in query.items() if v})
        if answer := send("GET", path, self._accounts[viewer].token):
            findings = checks.page_under_load(self._model, viewer, answer.body, answer.span)
            self._client.report(findings)
        return answer
