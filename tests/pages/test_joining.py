import re
from html import unescape

import pytest

from accounts import invites
from accounts.models import User
from tests.accounts.members import PASSWORD, sign_in
from tests.oauth.flow import App, Browser, query_of

pytestmark = pytest.mark.usefixtures("servers")


def join(path="/auth/sign_up", *, status=200, **typed):
    browser = Browser()
    usual = {"username": "eve", "email": "eve@example.org", "password": PASSWORD}
    page = browser.submit(browser.get(path), **(usual | typed))
    assert page.status_code == status
    return page.text


def link(text, html):
    return unescape(re.search(f'href="([^"]+)">{text}', html)[1])


def test_a_newcomer_goes_from_consent_to_sign_up_and_back():
    app = App()
    first = app.browser.get(app.url(state="a&b").replace("?", "/?"))
    consent = app.browser.get(link("Go on", join(link("Create an account", first.text))))
    answer = query_of(app.browser.submit(consent, username="eve", password=PASSWORD)["Location"])
    assert answer["state"] == "a&b"
    app.exchange(answer["code"])


def test_the_way_on_leads_to_no_other_site():
    assert "elsewhere" not in join("/auth/sign_up?next=//elsewhere.example/oauth/authorize?")


@pytest.mark.parametrize(
    ("typed", "status", "reason"),
    [
        ({"username": "e ve"}, 400, "A username is"),
        ({"username": "ADA"}, 409, "name is taken"),
        ({"email": "eve"}, 400, "valid email"),
        ({"password": "password123"}, 400, "too common"),
    ],
)
def test_a_refusal_says_why_and_keeps_all_but_the_password(ada, typed, status, reason):
    page = join(status=status, **typed)
    assert reason in page
    assert f'value="{typed.get("username", "eve")}"' in page
    assert typed.get("password", PASSWORD) not in page
    assert User.objects.count() == 1


def test_by_invite_the_link_fills_the_code_in(settings):
    settings.SIGNUP = "invite"
    _, code = invites.create()
    assert f'value="{code}"' in Browser().get(f"/auth/sign_up?invite={code}").text
    assert "needs an invite" in join(status=403)
    assert "used up" in join(invite_code="wrong", status=403)
    join(invite_code=code)
    sign_in("eve")


def test_a_newcomer_is_told_what_the_account_waits_for(settings):
    settings.SIGNUP = "approval"
    assert "Waiting for approval" in join()
    assert "approval" in App().allow("eve").text
    settings.CONFIRM_EMAIL = True
    assert "Check your mail" in join(username="fay", email="fay@example.org")


def test_a_closed_server_offers_no_form(settings):
    settings.SIGNUP = "closed"
    assert Browser().get("/auth/sign_up").status_code == 403
    assert "sign_up" not in Browser().get("/").text + App().open().text
