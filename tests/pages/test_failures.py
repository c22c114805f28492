"""A browser gets a page when a request fails, and a program JSON."""

import django.test
import pytest
from django.core.exceptions import TooManyFieldsSent

from community.site import cache


@pytest.mark.parametrize("accept", ["text/html,*/*;q=0.8", "*/*"])
@pytest.mark.parametrize(("error", "status"), [(ZeroDivisionError, 500), (TooManyFieldsSent, 400)])
def test_a_failure_is_told_in_the_callers_format(servers, monkeypatch, accept, error, status):
    def fail():
        raise error

    monkeypatch.setattr(cache, "current", fail)
    client = django.test.Client(raise_request_exception=False)
    answer = client.get("/about", headers={"Accept": accept})
    assert answer.status_code == status
    if "html" in accept:
        assert "Go to the front page" in answer.text
    else:
        assert answer.json()["status"] == status
