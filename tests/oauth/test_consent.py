import base64
import re
from datetime import timedelta
from html import unescape

import pytest
from django_otp.oath import totp as code_of
from django_otp.plugins.otp_totp.models import TOTPDevice

from accounts import limits, models, standing
from accounts.auth import signin, totp
from accounts.oauth.scopes import MEANINGS
from core.ratelimit.tallies import DurableLimit
from tests.accounts.members import NEW_PASSWORD, PASSWORD
from tests.oauth.flow import CALLBACK, OOB, App, Browser, query_of


@pytest.fixture
def otp(dee, settings):
    """Turns two-factor sign-in on, and gives the current code."""
    settings.OTP_TOTP_THROTTLE_FACTOR = 0
    secret = base64.b32decode(totp.enrol(int(dee.id)).secret)
    TOTPDevice.objects.update(confirmed=True)
    return lambda: f"{code_of(secret):06}"


@pytest.mark.parametrize(
    ("uri", "start"),
    [
        (CALLBACK, f"{CALLBACK}?code="),
        (f"{CALLBACK}?server=a%20b", f"{CALLBACK}?server=a%20b&code="),
        ("finch://", "finch://?code="),
        ("org.example.finch:/back", "org.example.finch:/back?code="),
    ],
)
def test_the_code_and_the_state_go_to_the_address_as_registered(dee, uri, start):
    app, state = App(redirect_uris=uri), "a b+c&code=x#é\r\n"
    response = app.allow(state=state)
    assert (response.status_code, response["Location"][: len(start)]) == (303, start)
    answer = query_of(response["Location"])
    assert answer["state"] == state
    app.exchange(answer["code"])
    assert list(app.browser.cookies) == ["csrftoken"]


def test_out_of_band_shows_the_code(dee):
    app = App(redirect_uris=OOB)
    page = app.allow("@dee", redirect_uri=None)
    assert "no-store" in page["Cache-Control"]
    app.exchange(re.search(r'id="code"[^>]*>(\w+)<', page.text)[1])
    assert "You denied" in app.browser.submit(app.open(), deny="").text


def test_denying_tells_the_app_and_makes_no_code(app):
    response = app.browser.submit(app.open(state="s"), username="dee", password=PASSWORD, deny="")
    assert response["Location"] == f"{CALLBACK}?error=access_denied&state=s"
    assert not models.AuthorizationCode.objects.exists()


def test_a_bad_client_or_address_leads_nowhere(app):
    token = {"csrfmiddlewaretoken": app.open().cookies["csrftoken"].value}
    near = (f"{CALLBACK}/", f"{CALLBACK}?a", CALLBACK.upper(), CALLBACK[:-1], OOB, "\0")
    for query in (
        {"client_id": "x" * 43},
        {"client_id": "\0"},
        *({"redirect_uri": u} for u in near),
    ):
        for response in (
            app.open(**query),
            app.browser.post(app.url(**query), token | {"deny": ""}),
            app.browser.post(app.url(**query), token | {"username": "dee", "password": PASSWORD}),
        ):
            assert (response.status_code, response.get("Location")) == (400, None)
            assert "app.example" not in response.text.lower()


@pytest.mark.parametrize(
    ("query", "error"),
    [
        ({"response_type": "token"}, "unsupported_response_type"),
        ({"response_mode": "fragment"}, "invalid_request"),
        ({"scope": "read push"}, "invalid_scope"),
        ({"code_challenge": "x" * 43}, "invalid_request"),
        ({"code_challenge": "x" * 43, "code_challenge_method": "plain"}, "invalid_request"),
        ({"code_challenge": "x", "code_challenge_method": "S256"}, "invalid_request"),
        ({"code_challenge_method": "S256"}, "invalid_request"),
    ],
)
def test_another_fault_is_shown_with_a_link_that_tells_the_app(app, query, error):
    page = app.open(state="s", **query)
    back = query_of(unescape(re.search(f'href="({CALLBACK}[^"]+)"', page.text)[1]))
    assert (page.status_code, back["error"], back["state"]) == (400, error, "s")


def test_the_page_says_who_asks_for_what_and_an_apps_name_stays_text(dee):
    page = App(client_name="<b>Finch</b>").open(scope="write:media read read:mutes").text
    assert "&lt;b&gt;Finch" in page
    assert "<b>Finch" not in page
    assert "<b>app.example</b>" in page
    assert [item.split()[0] for item in re.findall("<li>(.*?)</li>", page)] == ["Read", "Upload"]


def test_the_page_cannot_be_framed_or_posted_from_elsewhere(app):
    page = app.open()
    assert page["X-Frame-Options"] == "DENY"
    assert "frame-ancestors 'none'" in page["Content-Security-Policy"]
    assert "form-action" not in page["Content-Security-Policy"]
    proof = {"username": "dee", "password": PASSWORD}
    for response in (app.browser.post(app.url(), proof), Browser().submit(page, **proof)):
        assert (response.status_code, "expired" in response.text) == (403, True)
    assert not models.AuthorizationCode.objects.exists()


def test_wrong_passwords_are_told_limited_and_never_shown_again(app, monkeypatch):
    monkeypatch.setattr(limits, "FAILURES_BY_PAIR", DurableLimit("failures", 1, 600))
    assert "Give your username" in app.allow("\0").text
    page = app.allow(password="not the one")
    assert (page.status_code, "password is wrong" in page.text) == (400, True)
    assert "not the one" not in page.text
    page = app.allow()
    assert (page.status_code, "10 minutes" in page.text) == (429, True)


def test_a_suspended_account_is_told_so(app, dee):
    standing.suspend(int(dee.id))
    page = app.allow()
    assert (page.status_code, "is suspended" in page.text) == (403, True)


def test_two_factor_is_a_second_step_without_the_password(app, otp):
    second = app.allow(state="s")
    assert 'name="otp"' in second.text
    assert PASSWORD not in second.text
    again = app.browser.submit(second, otp="000000x")
    assert (again.status_code, "code is wrong" in again.text) == (400, True)
    code = otp()
    answer = query_of(app.browser.submit(again, otp=code)["Location"])
    assert answer["state"] == "s"
    app.exchange(answer["code"])
    assert app.browser.submit(second, otp=code).status_code == 400


@pytest.mark.parametrize("spoiler", ["time", "new password", "forgery"])
def test_a_spoilt_second_step_starts_over(app, dee, otp, monkeypatch, spoiler):
    second, typed = app.allow(), {"otp": otp()}
    if spoiler == "time":
        monkeypatch.setattr(signin, "TICKET_LASTS", timedelta(0))
    elif spoiler == "new password":
        dee.post("/v1/users/me/password", {"password": PASSWORD, "new_password": NEW_PASSWORD})
    else:
        typed["ticket"] = "a:b:c"
    page = app.browser.submit(second, **typed)
    assert (page.status_code, 'name="password"' in page.text) == (400, True)


def test_wrong_codes_count_as_failed_sign_ins(app, otp, monkeypatch):
    monkeypatch.setattr(limits, "FAILURES_BY_PAIR", DurableLimit("failures", 1, 600))
    second = app.allow()
    app.browser.submit(second, otp="x")
    assert app.browser.submit(second, otp=otp()).status_code == 429


def test_the_password_grant_is_no_way_round_two_factor(app, otp):
    refused = app.token(grant_type="password", username="dee", password=PASSWORD, status=400)
    assert "two-factor" in refused["error_description"]


def test_consent_to_write_spells_out_all_that_it_covers(dee):
    page = unescape(App().open(scope="write").text)
    for words in ("delete your tweets", "unprotect your account", "change your username"):
        assert words in page
    assert all(said in page for name, said in MEANINGS.items() if name.startswith("write:"))
    assert "private conversations" in App().open(scope="read").text
