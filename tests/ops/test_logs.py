import io
import json
import logging

import pytest

from core import logs
from tests.jobs import drain


@pytest.fixture
def written():
    """Attach a formatter to the log, and get a function that returns its lines."""
    handler = logging.StreamHandler(io.StringIO())

    def attach(formatter):
        handler.setFormatter(formatter)
        logging.getLogger().addHandler(handler)
        return lambda: handler.stream.getvalue().splitlines()

    yield attach
    logging.getLogger().removeHandler(handler)


def test_a_requests_id_reaches_its_jobs_and_no_others(written, ada):
    lines = written(logs.JsonFormatter())
    ids = [ada.send("post", "/v1/tweets", {"text": text})["X-Request-Id"] for text in "ab"]
    drain()

    records = [json.loads(line) for line in lines()]
    access = [r for r in records if r["logger"] == "twite.access"]
    assert [(r["request_id"], r["route"], r["status"]) for r in access] == [
        (each, "/v1/tweets", 201) for each in ids
    ]
    fanouts = [r for r in records if r.get("handler", "").endswith("deliver_to_followers")]
    assert [r["request_id"] for r in fanouts] == ids
    assert logs.request_id.get() == logs.NO_REQUEST


def test_a_job_passes_the_id_to_the_jobs_that_it_causes(written, subscriber):
    subscriber.behaviour = lambda event: subscriber.emit(1) if event.page == 0 else None
    with logs.on_behalf_of("first"):
        subscriber.emit(0)
    lines = written(logs.JsonFormatter())
    drain()
    assert [json.loads(line)["request_id"] for line in lines()] == ["first", "first"]


@pytest.mark.parametrize("formatter", [logs.TextFormatter, logs.JsonFormatter])
@pytest.mark.parametrize(
    "odd", ["\n", "\r", "\r\n", "\x85", "\u2028", "\x1b[2K", "\ud800", '"}\n{']
)
def test_text_from_users_cannot_pass_for_a_line(written, formatter, odd):
    lines = written(formatter())
    text = f"hello{odd}2030-01-01 INFO - forged"
    logging.getLogger("test").error("Got %s", text, exc_info=ValueError(text))

    assert len([line for line in lines() if not line.startswith(" ")]) == 1
    assert all(line.isprintable() and line.encode() for line in lines())
    assert "forged" in "".join(lines())


def test_no_key_in_a_path_or_a_query_is_logged(written, stranger):
    lines = written(logs.JsonFormatter())
    key = "0123456789abcdef" * 2
    for path in (f"/media/ab/{key}.jpg", f"/reset-password?key={key}", f"/typo/{key}"):
        stranger.http.get(path)
    stranger.http.get("/v1/tweets/2104000000000000000")
    logging.getLogger("django.request").error("%s: %s", "Server Error", f"/media/ab/{key}.jpg")

    assert key not in "".join(lines())
    assert [json.loads(line).get("path") for line in lines()] == [
        "/media/ab/***.jpg",
        "/reset-password",
        "/typo/***",
        "/v1/tweets/2104000000000000000",
        None,
    ]
