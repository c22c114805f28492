import base64
import io
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.core.management import call_command
from django.db import connection
from django_otp.oath import hotp
from django_otp.plugins.otp_totp.models import TOTPDevice

from tests.accounts.members import NEW_PASSWORD, PASSWORD, sign_in
from tests.client import Client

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
