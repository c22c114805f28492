"""A pytest plugin: `bin/test --sharded` runs the ordinary tests on a Citus cluster."""

import pytest

# Tests that are about one server, by the start of their ids, each with what ties it to one.
ONE_SERVER = {
    "tests/upgrade/test_side_by_side.py": "sharding shuts release 1 out",
    "tests/ops/test_shardable_migrations.py": "it lists the keys that sharding drops",
    "tests/core/test_sql.py::test_a_prepared_statement_keeps": "nothing is prepared on shards",
    "tests/core/test_sql.py::test_a_plan_for_a_small_table": "nothing is prepared on shards",
    "tests/outbox/test_relay.py::test_a_write_wakes": "on shards the relay polls",
    "tests/moderation/test_lists.py::test_no_page_makes_a_query": "it counts statements",
    "tests/threads/test_large_threads.py::test_a_cold_cache_adds": "it counts statements",
    "tests/threads/test_large_threads.py::test_rows_read_are": "it reads one server's statistics",
}


def pytest_addoption(parser):
    parser.addoption(
        "--sharded", action="store_true", help="on a cluster of the programs in TWITE_TEST_CITUS"
    )


def pytest_collection_modifyitems(config, items):
    if not config.option.sharded:
        return
    # The others need no database, or start a stack with a Postgres of its own.
    config.hook.pytest_deselected(items=[i for i in items if "database" not in i.fixturenames])
    items[:] = [item for item in items if "database" in item.fixturenames]
    for item in items:
        for start, reason in ONE_SERVER.items():
            if item.nodeid.startswith(start):
                item.add_marker(pytest.mark.skip(f"About one server: {reason}"))


@pytest.fixture(scope="session")
def sharding(request):
    """If it was asked for, a function that shards the test database once that is migrated."""
    if not request.config.option.sharded:
        yield None
        return
    # Not at the top, as plugins are loaded before Django is.
    from django.db import connection

    from core import releases, shards
    from tests.scale.citus import PROGRAMS, Cluster
    from twitter.sharding import distributing

    def shard():
        cluster.join(connection.settings_dict["NAME"])
        releases.require(2)
        distributing.distribute(connection.connection, lambda *step: None, shards=4)
        connection.close()
        assert shards.are_on()

    if not PROGRAMS:
        pytest.exit("--sharded needs TWITE_TEST_CITUS.")
    with Cluster(durable=False) as cluster:
        cluster.coordinator.ask("CREATE DATABASE twite", database="postgres")
        connection.close()
        connection.settings_dict["PORT"] = cluster.coordinator.port
        yield shard
