from datetime import datetime

import pytest

from search import engines
from search.backends import postgres
from search.indexing import index_tweets
from tests.jobs import drain
from tests.scale.opensearch import opensearch, opensearch_engine  # noqa: F401
from tweets.drafts import Draft, content_of
from tweets.models import Tweet


def postgres_engine(**settings):
    def prepare(monkeypatch):
        for name, value in settings.items():
            monkeypatch.setattr(postgres, name, value)
        return postgres.PostgresEngine()

    return prepare


ENGINES = {
    "postgres": postgres_engine(),
    # So few tweets never leave the first stride, unless it is tiny.
    "postgres-by-index": postgres_engine(STRIDE=1, STEPS_WORTH_WALKING=0, INDEX_SECONDS=30),
    "postgres-in-short-walks": postgres_engine(STRIDE=2, WALK_SECONDS=-1),
}


@pytest.fixture(params=[*ENGINES, pytest.param("opensearch", marks=pytest.mark.scale)])
def engine(request, servers, monkeypatch):
    if request.param in ENGINES:
        chosen = ENGINES[request.param](monkeypatch)
    else:
        chosen = request.getfixturevalue("opensearch_engine")
    monkeypatch.setattr(engines, "current", lambda: chosen)
    return chosen


@pytest.fixture
def find(engine, stranger):
    """The ids that a search gives, paged to its end, once the workers have caught up."""

    def find(q, viewer=stranger, **options):
        drain()
        return viewer.ids("/v1/search", q=q, **options)

    return find


@pytest.fixture
def imported(servers):
    """Stores a tweet as an archive import does: with no event, and with no limit on its text."""

    def imported(author, tweet_id, day, text):
        Tweet.objects.create(
            id=tweet_id,
            conversation_id=tweet_id,
            author_id=author.id,
            created_at=datetime.fromisoformat(f"{day}T12:00Z"),
            imported=True,
            text=text,
            entities=content_of(Draft(text=text[:100]))["entities"],
        )
        index_tweets([tweet_id])
        return str(tweet_id)

    return imported
