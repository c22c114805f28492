"""Streams that stay open through every fault, and resume by their last id."""

import time

from tests.drill import checks, verdict
from tests.drill.community import STEADY
from tests.streaming.sse import Follower


class Streams:
    """Open them before the first tweet. They end with the stack."""

    def __init__(self, stack, client, model, accounts):
        self._client, self._model, self._accounts = client, model, accounts
        self._events = {name: [] for name in STEADY}
        self._followers = {
            name: Follower(stack, accounts[name].token, resumes=True) for name in STEADY
        }

    def audit(self):
        """No write may be in flight."""
        deadline = time.monotonic() + verdict.RECOVERY
        while (findings := list(self._findings())) and time.monotonic() < deadline:
            time.sleep(0.25)
        return findings

    def _findings(self):
        for viewer, events in self._events.items():
            arrived = self._followers[viewer].events
            while not arrived.empty():
                events.append(arrived.get())
            # A like or a follow that is undone and redone is listed again, but is not new.
            path = "/v1/notifications?types=reply,retweet&limit=100"
            listed = self._client.insist("GET", path, self._accounts[viewer].token).body["data"]
            yield from checks.stream_missed_nothing(self._model, viewer, events, listed)
