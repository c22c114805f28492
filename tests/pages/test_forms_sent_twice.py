import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from accounts import signup
from accounts.models import Token, User
from core import once
from core.models import SentForm
from tests.accounts.members import PASSWORD, member
from tests.pages.browsing import Browser

pytestmark = pytest.mark.usefixtures("servers")


def signing_in(browser, password=PASSWORD):
    return browser.filled(
        browser.open("/auth/sign_in"), "Sign in", username="dee", password=password
    )


def test_a_repeat_gets_the_same_answer_and_cookie_which_are_not_stored_in_the_clear(settings):
    member("dee")
    browser = Browser()
    form, twin = signing_in(browser), browser.twin()
    first, second = browser.post(*form), twin.post(*form)
    cookie = first.cookies[settings.MEMBER_COOKIE_NAME]
    assert second.cookies[settings.MEMBER_COOKIE_NAME].OutputString() == cookie.OutputString()
    assert (second.status_code, second["Location"]) == (303, "/home")
    assert Token.objects.filter(scopes=["browser"]).count() == 1
    assert {cookie.value.encode() in bytes(row.answer) for row in SentForm.objects.all()} == {False}


def test_another_browser_is_not_given_the_answer():
    member("dee")
    browser = Browser()
    form = signing_in(browser)
    browser.post(*form)
    assert Browser().post(*form).status_code == 403


def test_a_refusal_is_tried_again():
    browser = Browser()
    form = signing_in(browser)
    assert browser.post(*form).status_code == 400
    member("dee")
    assert browser.post(*form).status_code == 303


@pytest.mark.parametrize("is_patient", [True, False])
def test_a_repeat_waits_for_the_first_and_never_acts_itself(monkeypatch, is_patient):
    browser, began, may_end = Browser(), threading.Event(), threading.Event()
    typed = {"username": "eve", "email": "eve@example.org", "password": PASSWORD}
    form = browser.filled(browser.open("/auth/sign_up"), "Create", **typed)
    twin, sign_up = browser.twin(), signup.sign_up

    def slowly(**fields):
        began.set()
        may_end.wait(10)
        return sign_up(**fields)

    def first():
        try:
            return browser.post(*form)
        finally:
            connection.close()

    monkeypatch.setattr(signup, "sign_up", slowly)
    with ThreadPoolExecutor() as pool:
        sent = pool.submit(first)
        assert began.wait(10)
        if is_patient:
            threading.Timer(0.3, may_end.set).start()
            repeat = twin.post(*form)
            assert (repeat.status_code, repeat.text) == (
                sent.result().status_code,
                sent.result().text,
            )
        else:
            monkeypatch.setattr(once, "WAIT_SECONDS", 0)
            assert "sent already" in twin.post(*form).text
            may_end.set()
    assert User.objects.count() == 1


def test_a_stranger_cannot_store_answers_without_limit(settings, monkeypatch):
    settings.RATE_LIMITS = True
    monkeypatch.setattr(once.SENT, "limit", 2)
    browser = Browser()
    _, fields = signing_in(browser)
    statuses = [browser.post(f"/auth/edit?try={n}", fields).status_code for n in range(4)]
    assert (statuses[2:], SentForm.objects.count()) == ([429, 429], 2)
