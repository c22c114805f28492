import base64
import re

import pytest
from django.core.management import call_command
from django_otp.oath import totp

from accounts import standing
from accounts.models import Token, User
from tests.accounts.members import NEW_PASSWORD, PASSWORD, sign_in
from tests.jobs import drain
from tests.oauth.flow import App
from tests.pages.browsing import Browser


def is_signed_in(browser):
    return browser.get("/settings").status_code == 200


def codes_in(page):
    return re.findall(r"<li>([\w-]{14})</li>", page.text)


def test_a_new_password_ends_every_other_sign_in_and_a_copy_of_this_cookie(dee, browser, send):
    others = [Browser(dee), browser.twin()]
    wrong = send("password", "Change", password="guess", new_password=NEW_PASSWORD, status=403)
    assert ("not your password" in wrong.text, NEW_PASSWORD in wrong.text) == (True, False)
    send("password", "Change", password=PASSWORD, new_password="12345678", status=400)
    send("password", "Change", password=PASSWORD, new_password=NEW_PASSWORD)
    assert list(map(is_signed_in, [browser, *others])) == [True, False, False]
    dee.get("/v1/users/me", status=401)
    sign_in("dee", NEW_PASSWORD)


def test_a_password_that_the_operator_sets_signs_browsers_out(browser, monkeypatch):
    monkeypatch.setattr("getpass.getpass", lambda prompt: NEW_PASSWORD)
    assert is_signed_in(browser)
    call_command("changepassword", "dee")
    assert not is_signed_in(browser)


def test_a_new_address_waits_for_its_link(browser, send, smtp):
    typed = {"email": "new@example.org"}
    assert "new@example.org" in send("email", "Send", password="guess", **typed, status=403).text
    assert "open the link" in send("email", "Send", password=PASSWORD, **typed).text
    browser.press(browser.open(smtp.link()), "Confirm")
    assert "Your address is <b>new@example.org" in browser.open("/settings/email").text


def test_two_factor_from_its_key_to_signing_in_by_a_recovery_code(browser, send, settings):
    settings.OTP_TOTP_THROTTLE_FACTOR = 0
    send("two-factor", "Set it up", password="guess", status=403)
    scan = send("two-factor", "Set it up", password=PASSWORD)
    key = re.search(r'name="secret" value="(\w+)"', scan.text)[1]
    assert key not in browser.press(scan, "Turn it on", secret="guess", otp="1").text
    again = browser.press(scan, "Turn it on", otp="1", status=403)
    first = codes_in(browser.press(again, "Turn it on", otp=f"{totp(base64.b32decode(key)):06}"))
    phone = Browser()
    second = phone.press(phone.open("/auth/sign_in"), "Sign in", username="dee", password=PASSWORD)
    phone.press(second, "Verify", otp=first[0])
    assert is_signed_in(phone)
    assert "9 recovery codes left" in browser.open("/settings/two-factor").text
    new = codes_in(send("two-factor", "Get new", password=PASSWORD, otp=first[1]))
    send("two-factor", "Turn it off", password=PASSWORD, otp=first[2], status=403)
    assert "is off" in send("two-factor", "Turn it off", password=PASSWORD, otp=new[0]).text


def test_an_app_is_listed_with_what_it_can_do_and_loses_its_access(dee, ada, browser, send):
    app, phone = App(client_name="<Finch>").signed_in(), Browser(dee)
    page = browser.open("/settings/sign-ins")
    assert all(words in page.text for words in ("&lt;Finch&gt;", "unprotect", "This one"))
    for token in Token.objects.exclude(app=None) | Token.objects.filter(user=ada.id):
        browser.press(page, "End access", token_id=token.id)
    app.get("/v1/users/me", status=401), ada.get("/v1/users/me"), dee.get("/v1/users/me")
    send("sign-ins", "Sign out everything")
    assert (is_signed_in(browser), is_signed_in(phone)) == (True, False)
    dee.get("/v1/users/me", status=401)


@pytest.mark.parametrize("path", ["/auth/edit", "/settings/delete"])
def test_the_addresses_that_apps_open_lead_there_through_a_sign_in(dee, path):
    browser = Browser()
    page = browser.press(browser.open(path), "Sign in", username="dee", password=PASSWORD)
    assert "Delete your account" in page.text


def test_deleting_takes_the_password_and_a_tick(dee, browser, send):
    send("delete", "Delete", password=PASSWORD, status=400)
    send("delete", "Delete", password="guess", is_sure="on", status=403)
    assert "is deleted" in send("delete", "Delete", password=PASSWORD, is_sure="on").text
    assert (User.objects.get().state, is_signed_in(browser)) == ("deleted", False)


def test_a_suspended_account_can_export_and_delete_itself(dee, stored):
    standing.suspend(int(dee.id))
    browser = Browser()
    notices = browser.press(browser.open("/notices"), "Sign in", username="dee", password=PASSWORD)
    waiting = browser.press(browser.press(notices, "Export or delete"), "Start an export")
    drain()
    ready = browser.press(waiting, "See whether")
    assert browser.post(*browser.filled(ready, "Download")).getvalue().startswith(b"PK")
    assert "has ended" in browser.press(ready, "Delete", visit="forged").text
    again = browser.press(ready, "Delete", password="guess", is_sure="on", status=403)
    browser.press(again, "Delete", password=PASSWORD)
    assert User.objects.get().state == "deleted"
