"""Fixtures for tests on the real Postgres and Redis that `bin/test` starts.

Writes really commit, because inline handlers and the cache only see what has.
"""

import gc
import itertools

import pytest
from django.apps import apps
from django.conf import settings
from django.db import connection
from django.test.utils import setup_databases, teardown_databases

from core import shards
from core.cache import generation, redis
from tests.client import Client, Person
from tests.receiver import receiver  # noqa: F401
from tests.stack.harness import Stack
from tweets.store import layout

# Made by migrations, or shared with what this process remembers.
KEPT_TABLES = ("auth_", "django_content_type", "core_generation", "idgen_workerlease")


def pytest_collection_finish():
    gc.freeze()  # Or each full collection walks through every module and test again.


@pytest.fixture(scope="session", autouse=True)
def stack_template(tmp_path_factory, worker_id):
    own = tmp_path_factory.getbasetemp()
    Stack.template_dir = (own if worker_id == "master" else own.parent) / "template"


@pytest.fixture(scope="session")
def database(django_test_environment, django_db_blocker, sharding):
    settings.ACTION_LIMITS = False  # tests/limits turns them on. The other limits stay.
    settings.WHITENOISE_AUTOREFRESH = True  # Or every new client lists all static files first.
    with django_db_blocker.unblock():
        made = setup_databases(verbosity=0, interactive=False, serialized_aliases=())
        if sharding:
            sharding()
        yield
        generation.stop_polling()
        if not sharding:  # A cluster is thrown away whole.
            teardown_databases(made, verbosity=0)


@pytest.fixture
def servers(database):
    """An empty Twite whose cache is in use. No worker runs: see `tests.jobs.drain`."""
    wipe()


@pytest.fixture
def stranger(servers):
    """A client with no token."""
    return Client()


@pytest.fixture
def person(servers):
    """Makes accounts, each with a client that carries its token."""
    numbers = itertools.count(1)
    return lambda name=None, **fields: Person.create(name or f"person{next(numbers)}", **fields)


@pytest.fixture
def ada(person):
    return person("ada")


@pytest.fixture
def bob(person):
    return person("bob")


@pytest.fixture
def cy(person):
    return person("cy")


def wipe():
    tables = {model._meta.db_table for model in apps.get_models(include_auto_created=True)}
    if shards.are_on():
        tables.update(layout.COPIES)
    # DELETE, with triggers off, is many times quicker than TRUNCATE on small tables.
    deletes = [f"DELETE FROM {table}" for table in tables if not table.startswith(KEPT_TABLES)]
    with connection.cursor() as cursor:
        cursor.execute("; ".join(["SET LOCAL session_replication_role = replica", *deletes]))
    redis.round_trip([("FLUSHDB",)])
    while generation.poll().cache is None:
        generation.update(lambda cache: None)  # Waits out a generation that a test retired.
