"""Being told of a decision, and appealing it, with no client of Twite's own API."""

from datetime import timedelta

import pytest
from django_otp.oath import totp
from django_otp.plugins.otp_totp.models import TOTPDevice

from accounts.auth import signin
from accounts.models import Letter, User
from moderation.models import Appeal
from tests.accounts.conftest import dee, smtp
from tests.accounts.members import NEW_PASSWORD, PASSWORD
from tests.mastodon.apps import App
from tests.moderation.desk import words_of
from tests.oauth.flow import Browser

__all__ = ["dee", "smtp"]

REASON = "Don't <b>shout</b> & {{ name }}"


@pytest.fixture
def browser(servers):
    return Browser()


def sign_in(browser, password=PASSWORD):
    return browser.submit(browser.get("/notices"), username="dee", password=password)


def test_an_action_and_its_undo_are_mailed_with_the_reason_as_typed(mod, dee, smtp, settings):
    mod.undo(mod.on_tweet(dee.tweet("hi"), "take_down", reason=REASON))
    taken, undone = smtp.collect()
    assert (taken["To"], taken.get_content_type()) == ("dee@example.org", "text/plain")
    for words in ("Your tweet was taken down", REASON, f"{settings.BASE_URL}/notices"):
        assert words in taken.get_content()
    assert "mona" not in taken.as_string()
    assert "has been undone" in undone.get_content()


def test_an_account_without_an_address_gets_no_mail(mod, ada):
    User.objects.filter(id=ada.id).update(email="")
    mod.on_account(ada, "warn")
    assert not Letter.objects.exists()


def test_a_suspended_account_finds_the_page_and_appeals_once(mod, dee, browser, settings):
    mod.on_account(dee, "suspend", lasts="30 days", reason=REASON)
    refusal = App(dee.token).get("timelines/home", status=403)
    assert f"{settings.BASE_URL}/notices" in refusal["error"]
    assert 'href="/notices"' in browser.get("/").text
    page = sign_in(browser)
    assert "Your account was suspended" in page.text
    assert (REASON in words_of(page), "<b>shout" in page.text) == (True, False)
    sent = browser.submit(page, text="<i>Not</i>\r\nme")
    assert "Your appeal is pending: <i>Not</i> me" in words_of(sent)
    assert browser.submit(page, text="Again").status_code == 409
    assert Appeal.objects.get().text == "<i>Not</i>\nme"
    assert list(browser.cookies) == [settings.CSRF_COOKIE_NAME]


def test_notices_need_the_password_and_the_code(mod, dee, browser):
    mod.on_account(dee, "warn")
    device = TOTPDevice.objects.create(user_id=dee.id, confirmed=True)
    assert sign_in(browser, "wrong").status_code == 400
    second = sign_in(browser)
    assert "warning" not in second.text
    assert browser.submit(second, visit=second.context["ticket"]).status_code == 400
    assert "given a warning" in browser.submit(second, otp=f"{totp(device.bin_key):06}").text


@pytest.mark.parametrize("spoiler", ["time", "new password", "forgery"])
def test_an_appeal_outlasts_a_spoilt_sign_in(mod, dee, browser, monkeypatch, spoiler):
    mod.on_account(dee, "warn")
    page, typed, password = sign_in(browser), {"text": "Not me"}, PASSWORD
    if spoiler == "time":
        monkeypatch.setattr(signin, "VISIT_LASTS", timedelta(0))
    elif spoiler == "new password":
        password = NEW_PASSWORD
        dee.post("/v1/users/me/password", {"password": PASSWORD, "new_password": password})
    else:
        typed["visit"] = "a:b:c"
    again = browser.submit(page, **typed)
    assert (again.status_code, Appeal.objects.count()) == (400, 0)
    browser.submit(again, username="dee", password=password)
    assert Appeal.objects.get().text == "Not me"


def test_bad_appeals_are_refused(mod, dee, ada, browser):
    of_another = mod.on_account(ada, "limit")
    mod.on_account(dee, "warn")
    page = sign_in(browser)
    assert "limited" not in page.text
    assert browser.submit(page, action_id=of_another, text="x").status_code == 404
    for typed in ({"text": " "}, {"text": "\0"}, {"text": "x", "action_id": "9" * 30}):
        assert browser.submit(page, **typed).status_code == 400
    too_long = browser.submit(page, text="x" * 2001)
    assert (too_long.status_code, "x" * 2001 in too_long.text) == (400, True)
    assert not Appeal.objects.exists()
