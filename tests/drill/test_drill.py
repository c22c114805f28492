"""The short form of `bin/drill`."""

import pytest

from tests.drill import verdict
from tests.drill.drill import SHORT, Drill
from tests.drill.faults import FAULTS
from tests.stack.harness import Stack

pytestmark = pytest.mark.alone


@pytest.fixture(scope="module")
def drill():
    with Stack() as stack:
        yield Drill(stack, SHORT)


@pytest.mark.parametrize("fault", FAULTS, ids=lambda fault: fault.name)
def test_the_promises_hold(drill, fault):
    tally = drill.run(fault)
    assert list(verdict.failures(fault, tally)) == [], verdict.row(fault, tally)


def test_the_audit_finds_damage_that_is_done_behind_twites_back(drill):
    sql, cache = drill.machine.sql, drill.machine.cache
    lost = drill.writer.post("ada")
    drill.drain()
    sql("UPDATE tweets_tweet SET deleted_at = now() WHERE id = %(id)s", id=lost.id)
    sql("UPDATE tweets_countershard SET likes = likes + 1")
    blocker = drill.writer.accounts["ada"].id
    sql("INSERT INTO accounts_block (source_id, target_id) VALUES (%(id)s, 1)", id=blocker)
    cache.flushall()
    findings = "\n".join(drill.audit())
    for finding in [
        f"early1's home lacks 1, such as ({lost.id}, '{lost.name}')",
        f"polls skipped '{lost.name}'",
        "like_count of",
        "The table of tweets lacks 1",
        "The table of blocks has 1 too many",
        "The counts of ada differ from its rows",
    ]:
        assert finding in findings
