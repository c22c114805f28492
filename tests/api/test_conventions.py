import re
from io import StringIO

from django.core.management import call_command
from drf_spectacular.generators import SchemaGenerator

from api.http import view
from api.v1.urls import ROUTES, SERVER_ROUTES
from idgen import Tid


def test_a_trailing_slash_makes_no_difference(ada):
    tweet = ada.post("/v1/tweets/", {"text": "a"}, status=201)
    assert ada.get(f"/v1/tweets/{tweet['id']}/") == tweet


def test_the_request_id_is_a_tid_that_the_log_has(ada, capfd):
    first, second = (ada.send("get", "/v1/users/me")["X-Request-Id"] for _ in range(2))
    assert str(Tid.parse(first)) < second
    assert f"{first} GET /v1/users/me 200" in capfd.readouterr().err


def test_a_web_app_on_another_origin_may_call(ada, stranger):
    origin = {"Origin": "https://app.example"}
    asked = stranger.http.options(
        "/v1/tweets", headers=origin | {"Access-Control-Request-Method": "POST"}
    )
    assert asked["Access-Control-Allow-Origin"] == "*"
    assert {"authorization", "idempotency-key"} <= {
        *asked["Access-Control-Allow-Headers"].split(", ")
    }
    refused = stranger.send("get", "/v1/timeline/home", headers=origin)
    assert (refused.status_code, refused["Access-Control-Allow-Origin"]) == (401, "*")
    assert "X-RateLimit-Remaining" in refused["Access-Control-Expose-Headers"]


def test_a_page_holds_at_most_a_hundred(ada):
    for _ in range(101):
        ada.tweet()
    sizes = [len(ada.get("/v1/timeline/home", limit=limit)["data"]) for limit in (None, 1000)]
    assert sizes == [20, 100]


def test_the_schema_is_valid_and_has_every_route(stranger):
    call_command("spectacular", "--validate", "--fail-on-warn", stdout=StringIO())
    described = stranger.http.get("/v1/schema").json()["paths"]
    assert set(described) == {
        "/v1/" + re.sub(r"<\w+:(\w+)>", r"{\1}", route) for route in ROUTES | SERVER_ROUTES
    }


def test_the_interactive_docs_load_nothing_from_elsewhere(stranger):
    links = re.findall(r'(?:src|href)="([^"]+)"', stranger.http.get("/v1/docs").text)
    assert len(links) >= 3
    for link in links:
        assert link.startswith("/static/")
        assert stranger.http.head(link).status_code == 200


def test_head_works_after_the_schema_has_been_drawn_up(ada):
    view._allowed_methods.clear()
    SchemaGenerator().get_schema(public=True)
    answer = ada.http.head("/v1/users/me")
    assert (answer.status_code, answer["Allow"]) == (200, "GET, HEAD, PATCH, DELETE")
