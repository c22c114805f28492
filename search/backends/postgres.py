"""The default engine: Postgres's full-text search, in Twite's own database.

There are two ways to the newest matches. Walking back through the entries is quick when matches
are dense. The GIN index is quick when they are few, for it returns all of them, in no order.
A search starts by walking, and what it meets tells it which way to go on.
"""

import time
from collections.abc import Collection, Sequence

from core import replicas, shards, sql
from core.paging.bounds import Page
from search.backends import lexemes, planner, strides
from search.backends.lexemes import Condition
from search.engine import Document, Position
from search.models import Entry
from search.query import Query

STRIDE = 20_000  # Entries in one step of a walk.
MAX_STEPS = 10
# The index is asked once it seems that more steps than this would be needed.
STEPS_WORTH_WALKING = 4
INDEX_SECONDS = 0.15
# No step starts later than this.
WALK_SECONDS = 0.22

_PUT = sql.Prepared("""
    INSERT INTO search_entry AS old (tweet_id, posted_ms, lexemes, wording)
    SELECT * FROM unnest(
        %(ids)s::bigint[], %(times)s::bigint[], %(vectors)s::tsvector[], %(wordings)s::text[]
    )
    ON CONFLICT (tweet_id) DO UPDATE
    SET posted_ms = excluded.posted_ms, lexemes = excluded.lexemes, wording = excluded.wording
    WHERE old IS DISTINCT FROM excluded
""")
_IN_RANGE = "(posted_ms, tweet_id) < (%(ms)s, %(id)s) AND posted_ms >= %(since)s"
_NEWEST_FIRST = "ORDER BY posted_ms DESC, tweet_id DESC"
# The matches in one stride, and its last entry whether it matches or not.
_STEP = f"""
    SELECT posted_ms, tweet_id, matches, number = %(stride)s FROM (
        SELECT *, row_number() OVER ({_NEWEST_FIRST} ROWS UNBOUNDED PRECEDING) number FROM (
            SELECT posted_ms, tweet_id, {{indexed}} AND {{exact}} matches FROM search_entry
            WHERE {_IN_RANGE} {_NEWEST_FIRST} LIMIT %(stride)s
        ) stride
    ) numbered
    WHERE matches OR number = %(stride)s {_NEWEST_FIRST} LIMIT %(count)s
"""
_STEP_ON_SHARDS = f"""
    SELECT posted_ms, tweet_id FROM search_entry
    WHERE {_IN_RANGE} AND (posted_ms, tweet_id) >= (%(edge_ms)s, %(edge_id)s)
        AND ({{indexed}} AND {{exact}}) IS TRUE
    {_NEWEST_FIRST} LIMIT %(count)s
"""
# OFFSET hides the order and the range from the planner, which would otherwise walk.
_LOOK_UP = f"""
    SELECT posted_ms, tweet_id FROM (SELECT * FROM search_entry WHERE {{indexed}} OFFSET 0) offered
    WHERE {_IN_RANGE} AND {{exact}} {_NEWEST_FIRST} LIMIT %(count)s
"""
# Citus would gather all of a subquery that has an OFFSET. `+ 0` hides as much.
_LOOK_UP_ON_SHARDS = """
    SELECT posted_ms + 0, tweet_id + 0 FROM search_entry
    WHERE {indexed} AND (posted_ms + 0, tweet_id + 0) < (%(ms)s, %(id)s)
        AND posted_ms + 0 >= %(since)s AND {exact}
    ORDER BY 1 DESC, 2 DESC LIMIT %(count)s
"""


class PostgresEngine:
    def put(self, documents: Sequence[Document]) -> None:
        sql.execute(
            _PUT,
            ids=[each.position.tweet_id for each in documents],
            times=[each.position.posted_ms for each in documents],
            vectors=[lexemes.vector(each) for each in documents],
            wordings=[lexemes.wording(each.words) for each in documents],
        )

    def remove(self, tweet_ids: Collection[int]) -> None:
        sql.execute("DELETE FROM search_entry WHERE tweet_id = ANY(%(ids)s)", ids=tweet_ids)

    def holds(self, ids: range) -> list[int]:
        entries = Entry.objects.filter(tweet_id__gte=ids.start, tweet_id__lt=ids.stop)
        return list(entries.values_list("tweet_id", flat=True))

    def find(self, query: Query, before: Position, count: int) -> Page[Position, Position]:
        return replicas.recent(lambda: self._find(query, before, count))

    def _find(self, query: Query, before: Position, count: int) -> Page[Position, Position]:
        deadline = time.monotonic() + WALK_SECONDS
        if query.until_ms is not None:
            before = min(before, Position(query.until_ms, 0))
        search = _Search(lexemes.condition(query), query.since_ms, before, count)
        has_asked_index = False
        for steps in range(1, MAX_STEPS + 1):
            search.step()
            if search.is_over or time.monotonic() > deadline:
                break
            is_sparse = len(search.positions) * STEPS_WORTH_WALKING < count * steps
            if is_sparse and not has_asked_index:
                has_asked_index = True
                search.look_up()
                if search.is_over:
                    break
        return Page(search.positions, search.reached)


class _Search:
    def __init__(self, condition: Condition, since_ms: int, before: Position, count: int) -> None:
        self.positions: list[Position] = []
        self.reached: Position | None = before
        self._condition = condition
        self._since_ms = since_ms
        self._count = count

    @property
    def is_over(self) -> bool:
        return self.reached is None or len(self.positions) == self._count

    def step(self) -> None:
        if shards.are_on():
            self._step_on_shards()
            return
        rows = sql.rows(self._fill(_STEP), stride=STRIDE, **self._params())
        edges = [Position(ms, tweet_id) for ms, tweet_id, _, is_edge in rows if is_edge]
        matches = [Position(ms, tweet_id) for ms, tweet_id, is_match, _ in rows if is_match]
        self._add(matches, edges[0] if edges else None)

    def _step_on_shards(self) -> None:
        assert self.reached
        edge = strides.edge_below(self.reached, STRIDE)
        if edge and edge.posted_ms < self._since_ms:
            edge = None
        edge_ms, edge_id = edge or (0, 0)
        rows = sql.rows(
            self._fill(_STEP_ON_SHARDS), edge_ms=edge_ms, edge_id=edge_id, **self._params()
        )
        self._add([Position(*row) for row in rows], edge)

    def look_up(self) -> None:
        """Finish by the index, unless it offers too much: say, for a phrase of common words."""
        statement = self._fill(_LOOK_UP_ON_SHARDS if shards.are_on() else _LOOK_UP)
        rows = planner.rows_by_index(statement, INDEX_SECONDS, **self._params())
        if rows is not None:
            self._add([Position(*row) for row in rows], None)

    def _add(self, positions: list[Position], edge: Position | None) -> None:
        self.positions += positions
        self.reached = self.positions[-1] if len(self.positions) == self._count else edge

    def _fill(self, statement: str) -> str:
        return statement.format(indexed=self._condition.indexed, exact=self._condition.exact)

    def _params(self) -> dict[str, object]:
        assert self.reached
        return {
            **self._condition.params,
            "ms": self.reached.posted_ms,
            "id": self.reached.tweet_id,
            "since": self._since_ms,
            "count": self._count - len(self.positions),
        }
