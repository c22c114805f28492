import time

import pytest
from django.db import DatabaseError, transaction

from api.http import problems
from core import outages, sql


def pause_in_a_transaction(first):
    with transaction.atomic():
        sql.execute("SET LOCAL idle_in_transaction_session_timeout = '100ms'")
        first()
        time.sleep(0.5)
        return sql.column("SELECT 7")


def test_a_transaction_that_was_ended_for_idling_is_worth_trying_again(servers):
    with pytest.raises(DatabaseError) as ended:
        pause_in_a_transaction(lambda: None)
    assert outages.is_outage(ended.value)
    assert problems.respond(problems.explain(ended.value)).status_code == 503
    assert sql.column("SELECT 7") == [7]


def test_pauses_are_allowed_for_one_transaction_only(servers):
    assert pause_in_a_transaction(sql.allow_pauses) == [7]
    assert sql.column("SHOW idle_in_transaction_session_timeout") == ["20s"]


def test_columns_are_read_by_name(database):
    (row,) = sql.named("SELECT 1 AS one, %(word)s::text AS word", word="two")
    assert (row.one, row.word) == (1, "two")
    assert sql.rows("SELECT 1") == [(1,)]
