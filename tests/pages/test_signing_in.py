import base64
from datetime import timedelta

import pytest
from django.conf import settings
from django_otp.oath import totp as code_of

from accounts import standing
from accounts.auth import browsers, totp
from accounts.models import User
from tests.accounts.members import NEW_PASSWORD, PASSWORD, member
from tests.client import Client
from tests.pages.browsing import Browser
from tests.pages.reading import path_of

FIREFOX = "Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0"


@pytest.fixture
def dee(servers):
    return member("dee")


def signed_in(path="/auth/sign_in", **options):
    browser = Browser(headers={"User-Agent": FIREFOX})
    page = browser.press(
        browser.open(path), "Sign in", username="dee", password=PASSWORD, **options
    )
    return browser, page


def is_signed_in(browser):
    return browser.get("/home").status_code == 200


def test_signing_in_leads_on_to_the_page_that_asked_and_is_listed(dee):
    browser, page = signed_in("/home?a=b")
    assert page.wsgi_request.get_full_path() == "/home?a=b"
    cookie = browser.cookies[settings.MEMBER_COOKIE_NAME]
    assert (cookie["httponly"], cookie["samesite"]) == (True, "Lax")
    listed = dee.get("/v1/tokens")["data"][0]
    assert listed["name"] == "Firefox on Linux"
    dee.delete(f"/v1/tokens/{listed['id']}")
    assert not is_signed_in(browser)


@pytest.mark.parametrize("onward", ["//x.example", "https://x.example", "/\\x.example", "x"])
def test_signing_in_leads_to_no_other_site(dee, onward):
    assert signed_in(next=onward)[1].wsgi_request.get_full_path() == "/home"


def test_two_factor_asks_for_the_code_and_a_wrong_one_can_be_retyped(dee, settings):
    settings.OTP_TOTP_THROTTLE_FACTOR = 0
    secret = base64.b32decode(totp.enrol(int(dee.id)).secret)
    totp.confirm(int(dee.id), f"{code_of(secret):06}")
    browser, page = signed_in()
    assert not is_signed_in(browser)
    page = browser.press(page, "Verify", otp="000000", status=400)
    browser.press(page, "Verify", otp=f"{code_of(secret, drift=1):06}")
    assert is_signed_in(browser)


def test_the_cookie_opens_neither_the_admin_nor_an_api_and_a_token_is_no_cookie(dee):
    User.objects.update(is_staff=True, is_superuser=True)
    browser = Browser(dee)
    assert browser.get("/admin/")["Location"].startswith("/admin/login/")
    key = browser.cookies[settings.MEMBER_COOKIE_NAME].value
    for path in ("/v1/users/me", "/api/v1/accounts/verify_credentials"):
        assert browser.get(path).status_code == 401
        for token in (key, f"browser:{key}"):
            assert Client(token).http.get(path).status_code == 401
    browser.cookies[settings.MEMBER_COOKIE_NAME] = dee.token
    assert not is_signed_in(browser)


def test_a_suspension_ends_it_for_good(dee):
    browser = Browser(dee)
    standing.suspend(int(dee.id))
    assert not is_signed_in(browser)
    assert 'href="/notices"' in signed_in(status=403)[1].text
    standing.reinstate(int(dee.id))
    assert not is_signed_in(browser)
    dee.get("/v1/users/me")


def test_a_new_password_ends_it(dee):
    browser = Browser(dee)
    dee.post("/v1/users/me/password", {"password": PASSWORD, "new_password": NEW_PASSWORD})
    assert not is_signed_in(browser)


def test_it_ends_with_age(dee, monkeypatch):
    browser = Browser(dee)
    monkeypatch.setattr(browsers, "LIFETIME", timedelta(0))
    assert not is_signed_in(browser)


def test_signing_out_ends_a_copy_of_the_cookie_too(dee):
    browser = Browser(dee)
    copy = browser.twin()
    assert is_signed_in(copy)
    assert "You are signed out." in browser.press(browser.open("/home"), "Sign out").text
    assert "You are signed out." not in browser.open("/").text
    assert not is_signed_in(copy)


def test_no_page_that_a_member_sees_may_be_kept_by_a_cache(dee):
    browser = Browser(dee)
    for path in ("/", "/home", "/@dee", path_of(dee.tweet()), "/tags/a", "/t/1", "/nowhere"):
        page = browser.get(path, headers={"Accept": "text/html"})
        assert page["Cache-Control"] == "private, no-store"
    assert "Cookie" in Browser().get("/@dee")["Vary"]
