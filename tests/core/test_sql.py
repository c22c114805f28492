import time
from contextlib import closing

import pytest
from django.db import DatabaseError, close_old_connections, connection, transaction

from api.http import problems
from core import outages, sql
from core.postgres import base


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


DOUBLE = sql.Prepared("SELECT 2 * %(n)s")


def runs_of_a_kept_plan():
    prepared = "SELECT generic_plans FROM pg_prepared_statements WHERE statement = 'SELECT 2 * $1'"
    return sql.column(prepared)


def test_a_prepared_statement_keeps_its_plan(servers):
    connection.close()
    assert [sql.column(DOUBLE, n=n) for n in range(3)] == [[0], [2], [4]]
    assert runs_of_a_kept_plan() == [3]


def test_a_prepared_statement_outlives_a_rollback_and_a_new_connection(servers):
    with transaction.atomic():
        assert sql.column(DOUBLE, n=1) == [2]
        transaction.set_rollback(True)
    assert sql.column(DOUBLE, n=2) == [4]
    connection.close()
    assert sql.column(DOUBLE, n=3) == [6]


def test_a_plan_for_a_small_table_does_not_outlast_its_growth(servers, monkeypatch):
    def scans_it_all():
        sql.rows(find, id=1)
        (name,) = sql.column("SELECT name FROM pg_prepared_statements WHERE statement ~ 'grows'")
        return "Seq Scan" in sql.column(f"EXPLAIN EXECUTE {name}(1)")[0]

    monkeypatch.setattr(base, "PLAN_SECONDS", 0)
    monkeypatch.setattr(base, "PLAN_STATEMENTS", 0)
    find = sql.Prepared("SELECT FROM grows WHERE id = %(id)s")
    connection.close()
    sql.execute("CREATE TEMP TABLE grows (id int PRIMARY KEY); ANALYZE grows")
    assert scans_it_all()
    sql.execute("INSERT INTO grows SELECT generate_series(1, 10000)")
    assert not scans_it_all()
    connection.close()


def test_the_health_check_notices_a_connection_that_was_cut(servers):
    (backend,) = sql.column("SELECT pg_backend_pid()")
    assert connection.is_usable()
    with closing(connection.copy()) as other:
        other.cursor().execute("SELECT pg_terminate_backend(%s, 5000)", [backend])
    close_old_connections()
    assert sql.column("SELECT pg_backend_pid()") != [backend]
