"""A viewer with more blocks than the cache keeps costs one more query a batch, not an account."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts import cache
from tests.jobs import drain

LISTS = [
    "/v1/notifications",
    "/api/v1/notifications",
    "/v1/timeline/public",
    "/v1/search?q=hello",
    "/v1/search?type=people&q=person",
    "/v1/tweets/{tweet}/likes",
    "/v1/tweets/{tweet}/thread",
    "/v1/users/{ada}/followers",
]


def test_the_queries_do_not_grow_with_the_list(ada, person, monkeypatch):
    tweet, people = ada.tweet("first"), [person() for _ in range(12)]
    for each in people:
        each.follow(ada), each.like(tweet), each.tweet("hello", reply_to=tweet)
    drain()
    for each in people[:6]:
        each.block(ada)

    def read(path):
        path = path.format(tweet=tweet, ada=ada.id)
        ada.http.get(path)
        with CaptureQueriesContext(connection) as queries:
            answer = ada.http.get(path)
        assert answer.status_code == 200, path
        assert "person12" in answer.text
        return answer.json(), len(queries)

    usual = [read(path) for path in LISTS]
    monkeypatch.setattr(cache, "BLOCKS_KEPT", 2)
    cache.VIEWERS.forget(int(ada.id))
    for path, (expected, usual_queries) in zip(LISTS, usual, strict=True):
        answer, queries = read(path)
        assert (path, answer) == (path, expected)
        assert queries <= usual_queries + 2, path  # Notifications are scanned again for the count.
