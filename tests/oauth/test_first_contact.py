"""What an app meets before and just after it has a token."""

import logging
from xml.etree import ElementTree

import pytest

from accounts.auth import tokens
from accounts.models import Letter, State, User
from accounts.oauth import redirects
from tests.mastodon.apps import App as MastodonApp
from tests.oauth.flow import App


def test_an_app_finds_the_server_and_an_account(ada, stranger):
    get = stranger.http.get
    for link in get("/.well-known/nodeinfo").json()["links"]:
        info = get(link["href"]).json()
        assert link["rel"].endswith(info["version"])
        assert (info["software"]["name"], info["usage"]["users"]["total"]) == ("twite", 1)
    (link,) = ElementTree.fromstring(get("/.well-known/host-meta").content)
    template = link.get("template")
    found = get(template.format(uri="acct:ADA@127.0.0.1")).json()
    assert get(template.format(uri=found["aliases"][0])).json() == found
    assert found["subject"].startswith("acct:ada@127.0.0.1")
    assert get(template.format(uri="acct:ada@elsewhere.example")).status_code == 404


def test_userinfo_names_an_account_by_what_never_changes(ada):
    before = ada.get("/oauth/userinfo")
    ada.edit(username="lovelace")
    after = MastodonApp(tokens.issue(int(ada.id), scopes=["profile"])).http.post("/oauth/userinfo")
    assert (after.json()["sub"], after.json()["preferred_username"]) == (before["sub"], "lovelace")


@pytest.mark.parametrize(
    ("registered", "given", "matches"),
    [
        ("http://127.0.0.1/back", "http://127.0.0.1:51004/back", True),
        ("http://[::1]:80/back?a=1", "http://[::1]:9/back?a=1", True),
        ("http://localhost:3000", "http://localhost", True),
        ("http://127.0.0.1/back", "http://127.0.0.1:9/other", False),
        ("http://127.0.0.1/back", "http://localhost:9/back", False),
        ("http://127.0.0.1/back", "http://127.0.0.1:99999/back", False),
        ("http://127.0.0.1", "http://127.0.0.1:9@app.example", False),
        ("http://127.0.0.1.app.example/", "http://127.0.0.1:9.app.example/", False),
        ("https://app.example/back", "https://app.example:9/back", False),
    ],
)
def test_only_a_loopback_redirect_may_change_its_port(registered, given, matches):
    assert redirects.is_registered(given, [registered]) == matches


def test_a_code_goes_to_the_port_that_was_asked_for(dee):
    app, asked = App(redirect_uris="http://127.0.0.1/back"), "http://127.0.0.1:51004/back"
    assert app.allow("dee", redirect_uri=asked)["Location"].startswith(f"{asked}?code=")


def test_a_token_may_be_a_parameter_and_is_never_repeated(ada, caplog):
    caplog.set_level(logging.DEBUG)
    app, sent = MastodonApp(), {"access_token": ada.token}
    for encoding in ("form", "json"):
        app.post("statuses", {"status": "hi", **sent}, encoding=encoding)
    page = app.send("get", "timelines/home", limit=1, **sent)
    assert (len(page.json()), page["Cache-Control"]) == (1, "private")
    assert app.http.get("/v1/users/me", sent).json()["id"] == ada.id
    app.get("nothing", status=404, **sent)
    app.get("timelines/home", access_token=ada.token[:-1], status=401)
    app.get("instance", access_token="revoked")
    assert "timelines/home" in caplog.text
    assert ada.token[:-1] not in caplog.text + page["Link"]


def test_an_unconfirmed_account_is_told_so_and_can_correct_its_address(person):
    dee = MastodonApp(person(state=State.UNCONFIRMED, unconfirmed_email="dee@exmaple.org").token)
    assert "Confirm your e-mail" in dee.get("accounts/verify_credentials", status=403)["error"]
    dee.post("emails/confirmations", {"email": "nonsense"}, status=422)
    dee.post("emails/confirmations", {"email": "dee@example.org"})
    assert User.objects.get().unconfirmed_email == Letter.objects.get().address == "dee@example.org"
    statuses = [dee.send("post", "emails/confirmations").status_code for _ in range(5)]
    assert statuses == [200] * 4 + [429]
    pending = MastodonApp(person(state=State.PENDING).token)
    assert "approval" in pending.toot(expect=403)["error"]
    pending.post("emails/confirmations", {"email": "new@example.org"}, status=403)
