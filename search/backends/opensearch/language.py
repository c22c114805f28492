"""Documents and queries in OpenSearch's terms. Words come folded, so it only splits at spaces."""

from typing import Any

from core.text.words import Words
from search.backends import lexemes
from search.engine import Document
from search.query import Labelled, Query, Term

Json = dict[str, Any]

MAPPINGS = {
    "dynamic": "strict",
    "_source": {"enabled": False},  # Postgres has the text.
    "properties": {
        "tweet_id": {"type": "long"},
        "posted_ms": {"type": "long"},
        "labels": {"type": "keyword", "doc_values": False},
        "wording": {"type": "text", "analyzer": "whitespace", "norms": False},
    },
}
NEWEST_FIRST = [{"posted_ms": "desc"}, {"tweet_id": "desc"}]


def source(document: Document) -> Json:
    return {
        **document.position._asdict(),
        "labels": [lexemes.shortened(label) for label in document.labels],
        "wording": _wording(document.words),
    }


def condition(query: Query) -> Json:
    clauses = [{"bool": {"should": [_test(term) for term in each]}} for each in query.clauses]
    period = {"range": {"posted_ms": {"gte": query.since_ms, "lt": query.until_ms}}}
    return {"bool": {"filter": [*clauses, period]}}


def _test(term: Term) -> Json:
    test: Json
    if isinstance(term, Labelled):
        test = {"terms": {"labels": [lexemes.shortened(label) for label in term.labels]}}
    else:
        test = {"match_phrase": {"wording": _wording(term.words)}}
    return {"bool": {"must_not": test}} if term.negated else test


def _wording(words: Words) -> str:
    return " ".join(map(lexemes.shortened, lexemes.wording(words).split()))
