import io
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.core.management import CommandError, call_command
from django.db import connection
from django.utils import timezone

from accounts import expiry, invites, signup, standing
from accounts.models import User
from core import sql
from core.errors import Problem
from tests.accounts.members import PASSWORD, sign_in, sign_up
from tests.client import Client

pytestmark = pytest.mark.usefixtures("servers")


def test_open_sign_up_gives_a_working_token():
    answer = sign_up("ada")
    assert answer["state"] == "active"
    assert Client(answer["token"]).get("/v1/users/me") == answer["user"]
    assert User.objects.get().password.startswith("argon2$argon2id$")


@pytest.mark.parametrize(
    ("field", "value", "code"),
    [
        ("username", "DEE", "username_taken"),
        ("username", "Ad_min", "username_taken"),
        ("username", "no spaces", "invalid_input"),
        ("email", "DEE@example.org", "email_taken"),
        ("email", "a@example.org\nBcc: b@example.org", "invalid_input"),
        ("password", "short", "invalid_input"),
        ("password", "password123", "invalid_input"),
    ],
)
def test_a_refused_sign_up_names_the_field(dee, field, value, code):
    problem = sign_up("ada", status=400 if code == "invalid_input" else 409, **{field: value})
    assert (problem["code"], list(problem["errors"])) == (code, [field])
    assert User.objects.count() == 1


def test_a_closed_server_takes_nobody_even_with_an_invite(settings):
    settings.SIGNUP = "closed"
    assert sign_up("ada", invite_code=invites.create()[1], status=403)["code"] == "signup_closed"


def test_an_invite_works_as_often_as_it_says_and_a_refusal_costs_no_use(settings):
    settings.SIGNUP = "invite"
    call_command("invite", "--uses=2", stdout=(printed := io.StringIO()))
    code = printed.getvalue().strip()
    assert sign_up("ada", status=403)["code"] == "invite_required"
    assert sign_up("ada", invite_code=code)["state"] == "active"
    sign_up("ada", invite_code=code, status=409)
    sign_up("bob", invite_code=code)
    assert sign_up("cy", invite_code=code, status=403)["code"] == "invalid_invite"


def test_expired_revoked_and_unknown_invites_are_refused(settings):
    settings.SIGNUP = "invite"
    invite, revoked = invites.create(lasts=None)
    invites.revoke(invite.id)
    for code in (revoked, invites.create(lasts=timedelta(seconds=-1))[1], "guess"):
        assert sign_up("ada", invite_code=code, status=403)["code"] == "invalid_invite"
    with pytest.raises(CommandError, match="uses"):
        call_command("invite", "--uses=0")


def test_racing_sign_ups_share_no_invite(settings):
    settings.SIGNUP = "invite"
    _, code = invites.create()

    def race(name):
        body = {"username": name, "email": f"{name}@example.org", "password": PASSWORD}
        try:
            return Client().send("post", "/v1/users", body | {"invite_code": code}).status_code
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert sorted(pool.map(race, "abcd")) == [201, 403, 403, 403]


def test_a_pending_account_is_hidden_until_it_is_approved(settings, stranger):
    settings.SIGNUP = "approval"
    answer = sign_up("ada")
    user_id = int(answer["user"]["id"])
    assert (answer["state"], answer["token"]) == ("pending", None)
    assert sign_in("ada", status=403)["code"] == "account_pending"
    stranger.get("/v1/users/by/ada", status=404)
    with pytest.raises(Problem, match="still pending"):
        standing.reinstate(user_id)
    signup.approve(user_id)
    stranger.get("/v1/users/by/ada")
    sign_in("ada")
    with pytest.raises(Problem, match="not pending"):
        signup.reject(user_id)


def test_an_invite_skips_the_queue(settings):
    settings.SIGNUP = "approval"
    assert sign_up("ada", invite_code=invites.create()[1])["state"] == "active"


def test_confirmation_comes_before_approval_and_the_verdict_is_mailed(settings, smtp, browser):
    settings.SIGNUP = "approval"
    for verdict, subject in ((signup.reject, "Your sign-up"), (signup.approve, "Welcome")):
        user_id = int(sign_up("ada")["user"]["id"])  # A rejection frees name and address.
        assert b"moderator" in browser.post(smtp.link()).content
        verdict(user_id)
        (message,) = smtp.collect()
        assert message["To"] == "ada@example.org"
        assert message["Subject"].startswith(subject)


def test_an_account_starts_when_its_link_is_used_and_not_when_it_is_opened(smtp, browser):
    answer = sign_up("ada")
    assert (answer["state"], answer["token"]) == ("unconfirmed", None)
    assert b"@ada" in browser.get(smtp.link()).content
    assert sign_in("ada", status=403)["code"] == "account_unconfirmed"
    sent_again = smtp.link()
    assert browser.post(sent_again).status_code == 200
    assert browser.post(sent_again).status_code == 400
    sign_in("ada@example.org")


def test_with_confirmation_only_an_address_s_reader_learns_that_it_has_an_account(smtp, dee):
    answer = sign_up("ada", email="DEE@example.org")
    assert (answer["state"], answer["token"]) == ("unconfirmed", None)
    (message,) = smtp.collect()
    assert message["To"] == "dee@example.org"
    assert "already belongs to @dee" in message.get_content()
    assert "key=" not in message.get_content()


def test_an_unconfirmed_sign_up_cannot_squat_on_an_address(smtp, browser):
    sign_up("squatter", email="ada@example.org")
    theirs = smtp.link()
    sign_up("ada")
    assert browser.post(smtp.link()).status_code == 200
    assert browser.post(theirs).status_code == 409


def test_a_name_that_is_never_confirmed_is_freed_after_a_week(smtp):
    sign_up("ada"), sign_up("bob")
    User.objects.named("ada").update(created_at=timezone.now() - timedelta(days=8))
    expiry.purge_expired()
    sign_up("ada")
    sign_up("bob", status=409)


def test_a_row_that_names_no_state_is_an_active_account(stranger):
    sql.execute("""
        INSERT INTO accounts_user (id, username, password, display_name, bio, verified, protected,
            is_staff, is_superuser, created_at, follower_count, following_count, tweet_count,
            delivery, rises)
        VALUES (7, 'u7', '!', '', '', false, false, false, false, now(), 0, 0, 0, 0, 0)
    """)
    assert stranger.get("/v1/users/7")["username"] == "u7"
    assert sign_in("u7", "!", status=401)["code"] == "invalid_credentials"
