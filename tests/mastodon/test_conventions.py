import re
from datetime import UTC, datetime, timedelta

import pytest

from accounts.limits import POSTING
from api.mastodon import instance, timelines
from core import sql
from tests.mastodon import entities
from tests.mastodon.apps import App
from tests.media.calls import fetch


def test_the_table_catches_a_missing_null_or_mistyped_field(ada):
    status = ada.app.toot()
    del status["emojis"]
    status["account"]["avatar"], status["id"] = None, 1
    assert sorted(entities.faults(status, entities.STATUS)) == [
        ".account.avatar is None",
        ".emojis is missing",
        ".id is 1",
    ]


def test_the_instance_describes_itself_even_to_a_lapsed_token(ada, bob, settings):
    ada.tweet()
    settings.SIGNUP = "approval"
    old, new = (App("lapsed").get(f"/api/{version}/instance/") for version in ("v1", "v2"))
    assert re.fullmatch(r"4\.5\.0 \(compatible; Twite \S+\)", new["version"])
    assert new["api_versions"] == {"mastodon": 7}
    assert old["stats"] == {"user_count": 2, "status_count": 1, "domain_count": 0}
    assert new["usage"]["users"]["active_month"] == 1
    assert old["approval_required"] is new["registrations"]["approval_required"] is True
    assert fetch(new["thumbnail"]["url"]).status_code == 200
    limits = new["configuration"]["statuses"]
    filling = "x" * (limits["max_characters"] - limits["characters_reserved_per_url"] - 1)
    ada.app.toot(f"{filling} https://example.org/{'y' * 50}")
    ada.app.toot(f"x{filling} https://example.org/", expect=422)


def test_a_large_count_is_the_planners_estimate(ada, bob, cy, monkeypatch):
    monkeypatch.setattr(instance, "EXACT_UP_TO", 2)
    sql.execute("ANALYZE accounts_user")
    assert ada.app.get("/api/v1/instance")["stats"]["user_count"] == 3


def test_what_apps_ask_for_at_start_up_is_empty_and_cannot_be_written(ada):
    for path in (
        *("custom_emojis", "endorsements/"),
        *("trends/statuses", "trends/links"),
        f"accounts/{ada.id}/featured_tags",
    ):
        assert ada.app.get(path) == []
    assert "no translation" in ada.app.post("statuses/1/translate", status=422)["error"]
    ada.app.get("statuses/1/translate", status=404)


def test_errors_are_in_mastodons_form(ada, anyone):
    for method in ("get", "post"):
        anyone.call(method, "/api/v3/nothing", status=404)
    anyone.get("statuses/abc", status=404)
    assert anyone.send("get", "timelines/home")["WWW-Authenticate"] == "Bearer"
    ada.app.delete("timelines/home", status=405)


def test_a_fault_of_ours_is_in_that_form_too(ada, monkeypatch):
    monkeypatch.setattr(timelines.home, "Home", None)
    ada.app.http.raise_request_exception = False
    ada.app.get("timelines/home", status=500)


@pytest.mark.parametrize(
    ("body", "encoding", "status"),
    [
        (b"{", "json", 400),
        (b"[]", "json", 400),
        (b'{"status": "\\ud800"}', "json", 422),
        (b'{"a":' * 50 + b"1" + b"}" * 50, "json", 400),
        (b'{"status": "' + b"x" * 70_000 + b'"}', "json", 413),
        (b"a=1&" * 2000, "form", 400),
        (b"status=%00", "form", 422),
        (b"no boundary here", "multipart", 422),
    ],
    ids=range(8),
)
def test_a_bad_body_is_refused(ada, body, encoding, status):
    ada.app.post("statuses", body, encoding=encoding, status=status)


def test_the_rate_limit_resets_at_a_date(ada, settings, monkeypatch):
    reset = ada.app.send("get", "timelines/home")["X-RateLimit-Reset"]
    assert entities.TIME.fullmatch(reset)
    assert abs(datetime.fromisoformat(reset) - datetime.now(UTC)) <= timedelta(seconds=61)

    settings.ACTION_LIMITS = True
    monkeypatch.setattr(POSTING, "_new", type(POSTING._new)("posts", limit=1, seconds=3600))
    tweet = ada.tweet()  # Both APIs draw on one allowance.
    for path in ("statuses", f"statuses/{tweet}/reblog"):
        refused = ada.app.send("post", path, {"status": "again"})
        assert (refused.status_code, "Retry-After" in refused) == (429, True)
        assert entities.TIME.fullmatch(refused["X-RateLimit-Reset"])


def test_web_apps_may_read_the_link_header(ada):
    response = ada.app.send("get", "timelines/home", headers={"Origin": "https://app.example"})
    assert "Link" in response["Access-Control-Expose-Headers"]
