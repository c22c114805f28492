import base64
import io
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import call_command
from django.db import connection
from django_otp.oath import hotp
from django_otp.plugins.otp_totp.models import TOTPDevice

from accounts.models import RecoveryCode
from moderation import staff
from tests.accounts.members import NEW_PASSWORD, PASSWORD, member, sign_in
from tests.client import Client
from tests.oauth.flow import App, Browser

OTP = "/v1/users/me/otp"


@pytest.fixture(autouse=True)
def no_wait_after_a_wrong_code(settings):
    settings.OTP_TOTP_THROTTLE_FACTOR = 0


def enrol(person):
    """Returns the authenticator app: it gives the code of this step, or of a later one."""
    enrolment = person.post(OTP, {"password": PASSWORD}, status=201)
    assert f"secret={enrolment['secret']}" in enrolment["uri"]
    key = base64.b32decode(enrolment["secret"])
    now = int(time.time()) // 30
    return lambda steps=0: f"{hotp(key, now + steps):06}"


@pytest.fixture
def app(dee):
    app = enrol(dee)
    assert dee.post(f"{OTP}/confirm", {"otp": app()})["otp_enabled"]
    return app


def test_an_enrolment_counts_only_after_its_first_right_code(dee):
    dee.post(f"{OTP}/confirm", {"otp": "123456"}, status=409)
    app = enrol(dee)
    assert dee.post(f"{OTP}/confirm", {"otp": app(9)}, status=403)["code"] == "wrong_otp"
    sign_in("dee")


def test_signing_in_takes_a_fresh_code(app):
    assert sign_in("dee", status=401)["code"] == "otp_required"
    assert sign_in("dee", "wrong", otp=app(1), status=401)["code"] == "invalid_credentials"
    for wrong in (app(9), "letters"):
        assert sign_in("dee", otp=wrong, status=401)["code"] == "invalid_otp"
    code = app(1)
    sign_in("dee", otp=f"{code[:3]} {code[3:]}")
    assert sign_in("dee", otp=code, status=401)["code"] == "invalid_otp"


def test_racing_sign_ins_cannot_share_a_code(app):
    def race(code):
        body = {"username": "dee", "password": PASSWORD, "otp": code}
        try:
            return Client().send("post", "/v1/tokens", body).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(race, [app(1)] * 4)) == [201, 401, 401, 401]


def test_a_wrong_code_makes_the_next_one_wait(app, settings):
    settings.OTP_TOTP_THROTTLE_FACTOR = 60
    sign_in("dee", otp=app(9), status=401)
    sign_in("dee", otp=app(1), status=429)


def test_it_cannot_be_replaced_or_turned_off_without_a_code(dee, app):
    dee.post(OTP, {"password": PASSWORD}, status=409)
    dee.delete(OTP, {"password": PASSWORD, "otp": app(9)}, status=403)
    assert not dee.delete(OTP, {"password": PASSWORD, "otp": app(1)})["otp_enabled"]
    sign_in("dee")


def test_a_password_reset_leaves_it_on(app, smtp, stranger, browser):
    stranger.post("/v1/password-resets", {"email": "dee@example.org"})
    browser.post(smtp.link(), {"password": NEW_PASSWORD})
    assert sign_in("dee", NEW_PASSWORD, status=401)["code"] == "otp_required"


def test_an_operator_can_turn_it_off(app):
    call_command("reset_otp", "DEE", stdout=io.StringIO())
    assert not TOTPDevice.objects.exists()
    sign_in("dee")


@pytest.fixture
def codes(dee):
    return dee.post(f"{OTP}/confirm", {"otp": enrol(dee)()})["recovery_codes"]


def test_a_recovery_code_works_once_however_it_is_typed(dee, codes):
    assert len(set(codes)) == 10
    assert codes[0].replace("-", "") not in str(list(RecoveryCode.objects.values()))
    for code, typed in zip(codes, (str, str.upper, lambda c: c.replace("-", " - ")), strict=False):
        sign_in("dee", otp=typed(code))
        assert sign_in("dee", otp=code, status=401)["code"] == "invalid_otp"
    sign_in("dee", "wrong", otp=codes[3], status=401)
    assert dee.get("/v1/users/me/account")["recovery_codes_left"] == 7


def test_racing_sign_ins_cannot_share_a_recovery_code(codes):
    test_racing_sign_ins_cannot_share_a_code(lambda steps: codes[0])


def test_a_recovery_code_works_wherever_a_code_does(dee, codes):
    app = App()
    assert app.browser.submit(app.allow(), otp=codes[0]).status_code == 303
    browser, proof = Browser(), {"username": "dee", "password": PASSWORD}
    second = browser.submit(browser.get("/notices"), **proof)
    assert "You have no notices" in browser.submit(second, otp=codes[1]).text
    staff.appoint(None, int(dee.id))
    assert browser.submit(browser.get("/admin/login/"), otp=codes[2], **proof).status_code == 302
    assert not dee.delete(OTP, {"password": PASSWORD, "otp": codes[3]})["otp_enabled"]
    assert not RecoveryCode.objects.exists()


def test_new_recovery_codes_take_a_code_and_void_the_old(dee, codes):
    renew = f"{OTP}/recovery-codes"
    dee.post(renew, {"password": "wrong", "otp": codes[0]}, status=403)
    dee.post(renew, {"password": PASSWORD, "otp": "guess"}, status=403)
    new = dee.post(renew, {"password": PASSWORD, "otp": codes[0]}, status=201)["recovery_codes"]
    sign_in("dee", otp=codes[1], status=401)
    sign_in("dee", otp=new[0])


def test_a_recovery_code_is_only_its_owners(codes):
    eve = member("eve")
    eve.post(f"{OTP}/confirm", {"otp": enrol(eve)()})
    sign_in("eve", otp=codes[0], status=401)


def test_a_wrong_code_to_turn_it_off_makes_a_recovery_code_wait(dee, codes, settings):
    settings.OTP_TOTP_THROTTLE_FACTOR = 60
    dee.delete(OTP, {"password": PASSWORD, "otp": "aaaa-aaaa-aaaa"}, status=403)
    sign_in("dee", otp=codes[0], status=429)
