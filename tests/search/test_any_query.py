"""No query string causes an error, and the engine agrees with the plainest reading of a query."""

import pytest
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from core.text import words
from search import syntax
from search.engine import START, Document, Position
from search.indexing import index_tweets
from search.query import Phrase, Query
from tweets.models import Tweet

FRAGMENTS = [
    *"\"“”«'\\\0-()#@$:*&|!<>%_{} \n\u0301\u200d\u0e31ー猫ก😀ßﷺ",
    *("OR", " OR ", "tea", "from:", "to:", "ada", "has:media", "since:", "until:", "<->", "%s"),
    *("2024-02-29", "0000-00-00", "9999-12-31T23:59:59-23:59", "0001-01-01T00:00+23:59"),
]
TEXTS = st.lists(st.sampled_from(FRAGMENTS) | st.text(max_size=4), max_size=14).map("".join)
REFUSALS = ("something to look for", "A query is at most", "A query has at most")


def examples(count):
    checks = [HealthCheck.function_scoped_fixture, HealthCheck.too_slow]
    return settings(max_examples=count, deadline=None, suppress_health_check=checks)


@examples(200)
@given(q=TEXTS, kind=st.sampled_from(["latest", "top", "people"]))
@example(q="ﷺ" * 500, kind="latest")
@example(q="ﷺ" * 500, kind="people")
@example(q="".join(map(chr, range(0x4E00, 0x4E00 + 500))), kind="top")
def test_no_query_causes_an_error(ada, q, kind):
    response = ada.send("get", "/v1/search", q=q, type=kind)
    if response.status_code != 200:
        assert response.status_code == 400
        assert any(reason in response.json()["detail"] for reason in REFUSALS)


@examples(100)
@given(text=TEXTS.map(lambda text: text.replace("\0", "")))
def test_any_text_is_found_by_quoting_it(ada, imported, text):
    Tweet.objects.all().delete()
    index_tweets([1])
    imported(ada, 1, "2009-01-01", f"tea {text}")
    unquoted = "".join(" " if each in syntax._QUOTES else each for each in text)
    assert ada.ids("/v1/search", q=f'"tea {unquoted}"') == ["1"]


SEQUENCES = st.lists(st.sampled_from("abc"), min_size=1, max_size=3).map(tuple)
CLAUSES = st.lists(st.builds(Phrase, SEQUENCES, st.booleans()), min_size=1, max_size=3).map(tuple)


@examples(40)
@given(first=SEQUENCES, clauses=st.lists(CLAUSES, max_size=3))
def test_the_engine_finds_exactly_what_matches(engine, first, clauses):
    texts = ["a", "ab", "ba", "abc", "cab", "aab", "acb", "cc", "bcabca", "aaa"]
    positions = [Position(n // 2, n) for n in range(1, len(texts) + 1)]
    engine.put([Document(p, tuple(t), frozenset()) for p, t in zip(positions, texts, strict=True)])
    query = Query(((Phrase(first),), *clauses))
    found, before = [], START
    while before:
        batch = engine.find(query, before, 3)
        found, before = [*found, *batch.items], batch.next
    assert found[::-1] == [
        position
        for position, text in zip(positions, texts, strict=True)
        if all(any(("".join(t.words) in text) != t.negated for t in c) for c in query.clauses)
    ]


@pytest.mark.parametrize(
    "q", [None, "", " ", '""', "?!", "OR", "-tea", "tea OR -milk", "-from:ada", "since:2024-01-01"]
)
def test_a_query_with_nothing_to_look_for_is_refused(stranger, q):
    problem = stranger.get("/v1/search", q=q, status=400)
    assert "something to look for" in problem["errors"]["q"][0]


def test_the_limits_are_stated(stranger):
    stranger.get("/v1/search", q="a" * 500)
    stranger.get("/v1/search", q="a " * 20)
    assert "500 characters" in stranger.get("/v1/search", q="a" * 501, status=400)["detail"]
    assert "20 terms" in stranger.get("/v1/search", q="a " * 21, status=400)["detail"]
    assert "latest, top" in stranger.get("/v1/search", q="a", type="best", status=400)["detail"]


def test_bytes_that_are_not_utf8_are_no_error(stranger):
    for kind in ("latest", "people"):
        response = stranger.http.get(f"/v1/search?type={kind}&q=tea%ff%ed%a0%80%00")
        assert response.status_code == 200


def test_folding_twice_changes_nothing():
    for text in ("İstanbul", "ǅ", "ẞ", "Ǿ", "ΐ", "ﬁ", "㎒", "น้ำ", "ｶﾞ"):
        assert words.fold(words.fold(text)) == words.fold(text)
