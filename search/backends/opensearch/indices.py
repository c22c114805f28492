"""The indices behind the alias. New tweets go to the last, until it is full and rolls over."""

import math
import time
from collections import defaultdict
from collections.abc import Collection

from search.backends.opensearch import language
from search.backends.opensearch.client import Client, failure

FULL = {"max_docs": 100_000_000, "max_size": "30gb"}
CHECK_SECONDS = 60.0

_INDEX = {
    "mappings": language.MAPPINGS,
    "settings": {
        "auto_expand_replicas": "0-1",
        # Set explicitly, or an index that nobody has searched lately stops refreshing.
        "refresh_interval": "1s",
        # For this long a deletion is remembered, and defeats an older write that arrives late.
        "gc_deletes": "10m",
    },
}
_EXISTS = ["resource_already_exists_exception"]


class Indices:
    def __init__(self, client: Client, alias: str) -> None:
        self._client, self._alias = client, alias
        self._checked_at = -math.inf

    def locate(self, tweet_ids: Collection[int]) -> tuple[str, dict[int, list[str]]]:
        """The newest index, and those that hold each tweet, even one written a moment ago."""
        names = self._names()
        wanted = [{"_index": name, "_id": str(each)} for name in names for each in tweet_ids]
        holders = defaultdict(list)
        for document in self._client.call("POST", "_mget", {"docs": wanted})["docs"]:
            if "error" in document:
                raise failure(503, document["error"])
            if document["found"]:
                holders[int(document["_id"])].append(document["_index"])
        return names[-1], holders

    def _names(self) -> list[str]:
        """Oldest first. Makes the first index, or the next, if it is time to."""
        names = self._listed()
        if names and not self._is_full():
            return names
        self._roll_over(names[-1] if names else None)
        return self._listed()

    def _is_full(self) -> bool:
        if time.monotonic() - self._checked_at < CHECK_SECONDS:
            return False
        self._checked_at = time.monotonic()
        path = f"{self._alias}/_rollover?dry_run"
        verdict = self._client.call("POST", path, {"conditions": FULL}, expected=_EXISTS)
        # With no verdict, the next index is there already: a rollover was cut short.
        return verdict is None or any(verdict["conditions"].values())

    def _roll_over(self, last: str | None) -> None:
        """In two steps. OpenSearch's single one fails searches until the new shard has started."""
        name = f"{self._alias}-{int(last.rpartition('-')[2]) + 1 if last else 1:06}"
        self._client.call("PUT", name, _INDEX, expected=_EXISTS)
        actions = [
            {"add": {"index": index, "alias": self._alias, "is_write_index": index == name}}
            for index in filter(None, [last, name])
        ]
        self._client.call("POST", "_aliases", {"actions": actions})

    def _listed(self) -> list[str]:
        path = f"{self._alias}/_alias"
        return sorted(self._client.call("GET", path, expected=["index_not_found_exception"]) or [])
