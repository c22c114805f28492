"""Every kind of caller meets the same outages, because one predicate names them."""

import pytest
from django.db import connection

from outbox import running
from outbox.models import Job
from tests import jobs
from tests.moderation.desk import Desk

# As Postgres reports: idled too long, now a standby, shutting down, disk full.
OUTAGES = ["25P03", "25006", "57P01", "53100"]
PATHS = ["/v1/users/by/ada", "/api/v1/accounts/lookup?acct=ada", "/@ada", "/readyz"]


def failing_with(sqlstate, when=""):
    def fail(execute, statement, params, many, context):
        if when in statement:
            statement = f"DO $$ BEGIN RAISE 'planted' USING ERRCODE = '{sqlstate}'; END $$"
            params = None
        return execute(statement, params, many, context)

    return connection.execute_wrapper(fail)


@pytest.mark.parametrize("sqlstate", OUTAGES)
def test_the_apis_the_pages_and_the_admin_answer_503(ada, sqlstate):
    mod = Desk.of_moderator("mona")
    with failing_with(sqlstate):
        answers = [ada.http.get(path) for path in PATHS] + [mod.http.get("/admin/")]
    assert [(each.status_code, each["Retry-After"]) for each in answers] == [(503, "1")] * 5


@pytest.mark.parametrize("sqlstate", OUTAGES)
def test_a_job_waits_without_using_an_attempt(ada, sqlstate):
    ada.tweet()
    with failing_with(sqlstate, when="search_entry"):
        running.run(jobs.pending())
    assert list(Job.objects.values_list("handler", "attempts")) == [
        ("search.indexing.index_tweet", 0)
    ]


@pytest.mark.parametrize("path", PATHS)
def test_a_wrong_statement_is_no_outage(ada, path):
    with failing_with("42P01"), pytest.raises(Exception, match="planted"):
        ada.http.get(path)
