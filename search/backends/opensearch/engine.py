"""The engine's four methods, on an alias."""

import time
from collections.abc import Collection, Mapping, Sequence

from core import sql
from core.paging.bounds import Page
from search.backends.opensearch import client, language
from search.backends.opensearch.indices import Indices
from search.backends.opensearch.language import Json
from search.engine import Document, Position
from search.query import Query

PAGE = 5000
# While it is down, a worker would otherwise spin through the backlog.
_PAUSE_SECONDS = 0.1
_MICROSECONDS = "SELECT (extract(epoch FROM clock_timestamp()) * 1000000)::bigint"


class OpenSearchEngine:
    def __init__(self, url: str, alias: str) -> None:
        self.client, self.alias = client.Client(url), alias
        self._indices = Indices(self.client, alias)

    def put(self, documents: Sequence[Document]) -> None:
        self._write({each.position.tweet_id: language.source(each) for each in documents})

    def remove(self, tweet_ids: Collection[int]) -> None:
        self._write(dict.fromkeys(tweet_ids))

    def holds(self, ids: range) -> list[int]:
        self.refresh()
        held: list[int] = []
        while True:
            bounds = {"gte": held[-1] + 1 if held else ids.start, "lt": ids.stop}
            query = {"range": {"tweet_id": bounds}}
            page = self._search({"query": query, "sort": ["tweet_id"], "size": PAGE})
            held += [tweet_id for (tweet_id,) in page]
            if len(page) < PAGE:
                return held

    def find(self, query: Query, before: Position, count: int) -> Page[Position, Position]:
        request = {
            "query": language.condition(query),
            "sort": language.NEWEST_FIRST,
            "search_after": before,
            "size": count,
        }
        positions = [Position(*keys) for keys in self._search(request, client.READ_SECONDS)]
        return Page(positions, positions[-1] if len(positions) == count else None)

    def refresh(self) -> None:
        """Let searches see every write now, and not within a second."""
        self.client.call("POST", f"{self.alias}/_refresh?ignore_unavailable=true")

    def _search(self, request: Json, seconds: float | None = None) -> list[list[int]]:
        answer = self.client.call(
            "POST",
            f"{self.alias}/_search?allow_partial_search_results=false&filter_path=hits.hits.sort",
            {**request, "track_total_hits": False},
            seconds=seconds,
            expected=["index_not_found_exception"],  # Nothing has been written yet.
        )
        return [hit["sort"] for hit in answer["hits"]["hits"]] if answer else []

    def _write(self, sources: Mapping[int, Json | None]) -> None:
        """Leave each tweet in exactly one index, or in none if it has no source."""
        sql.allow_pauses()
        if self.client.is_resting:
            time.sleep(_PAUSE_SECONDS)
        # A write that we gave up waiting for may still arrive, after the lock has passed on.
        version = {"version": sql.column(_MICROSECONDS)[0], "version_type": "external_gte"}
        newest, holders = self._indices.locate(sources)
        lines: list[Json] = []
        for tweet_id, source in sources.items():
            copies = [
                {"_index": name, "_id": str(tweet_id), **version}
                for name in holders.get(tweet_id, [newest])
            ]
            if source:
                lines += [{"index": copies.pop()}, source]
            lines += [{"delete": copy} for copy in copies]
        for item in self.client.call("POST", "_bulk", lines)["items"]:
            (outcome,) = item.values()
            if "error" in outcome:
                raise client.failure(outcome["status"], outcome["error"])
