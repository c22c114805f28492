import msgspec
import pytest

from core.cache import generation, records
from core.cache.records import Records
from tests import outages

pytestmark = pytest.mark.usefixtures("servers")


class Table(dict):
    """Stands where Postgres does. `meanwhile` runs once, between a load and its store."""

    meanwhile = None
    loads = 0

    def load(self, keys):
        found = {key: self[key] for key in keys if key in self}
        self.loads += 1
        interruption, self.meanwhile = self.meanwhile, None
        if interruption:
            interruption()
        return found


@pytest.fixture
def table():
    return Table(a="old", b="other")


@pytest.fixture
def notes(table):
    return Records("note", str, table.load)


def test_a_record_is_loaded_once(table, notes):
    assert notes.get_many(["a", "b"]) == notes.get_many(["b", "a"]) == table
    assert table.loads == 1


def test_an_absent_record_is_unknown_and_not_empty(table, notes):
    assert notes.get("c") is None
    table["c"] = "new"
    assert notes.get("c") == "new"


@pytest.mark.parametrize("after_commit", ["refresh", "forget"])
@pytest.mark.parametrize("value", ["new", None])
def test_a_slow_fill_cannot_undo_a_write(table, notes, after_commit, value):
    def write():
        table.update(a=value) if value else table.pop("a")
        getattr(notes, after_commit)("a")

    table.meanwhile = write
    assert notes.get("a") == "old"
    assert notes.get("a") == value


def test_a_slow_refresh_cannot_undo_a_later_one(table, notes):
    def write():
        table["a"] = "new"
        notes.refresh("a")

    table.meanwhile = write
    notes.refresh("a")
    assert (notes.get("a"), table.loads) == ("new", 2)


def test_a_ticket_does_not_outlive_the_eviction_of_its_key(table, notes):
    def write_evict_and_refill():
        table["a"] = "new"
        notes.refresh("a")
        outages.cache_server().flushdb()
        notes.get("a")

    notes.refresh("a")  # So that the slow fill's ticket is higher than the key's next life's.
    table.meanwhile = write_evict_and_refill
    notes.refresh("a")
    assert notes.get("a") == "new"


def test_a_record_in_another_shape_is_loaded_again(notes):
    notes.get("a")
    assert Records("note", int, lambda keys: {"a": 7}).get("a") == 7


def test_a_new_field_is_neither_defaulted_nor_ignored_across_releases(servers):
    before = msgspec.defstruct("Note", [("text", str)], array_like=True)
    after = msgspec.defstruct("Note", [("text", str), ("is_private", bool, False)], array_like=True)
    old = Records("note", before, lambda keys: {"a": before("loaded by the old")})
    new = Records("note", after, lambda keys: {"a": after("loaded by the new", True)})
    old.get("a")
    assert new.get("a").is_private
    assert old.get("a").text == "loaded by the old"


def test_several_kinds_come_in_one_round_trip(table, notes):
    sizes = Records("size", int, lambda keys: {key: len(table[key]) for key in keys})
    records.fetch(notes.batch("ab"), sizes.batch("b"))
    server = outages.cache_server()
    server.config_resetstat()
    batches = notes.batch("ab"), sizes.batch("b")
    records.fetch(*batches)
    assert batches == (table, {"b": 5})
    assert server.info("commandstats")["cmdstat_mget"]["calls"] == 1


def test_a_write_that_redis_refused_is_not_undone_when_it_returns(table, notes):
    notes.get("a")
    with outages.refusing_writes():
        table["a"] = "new"
        notes.refresh("a")
        assert notes.get("a") == "new"
    assert generation.poll().cache
    assert notes.get("a") == "new"
