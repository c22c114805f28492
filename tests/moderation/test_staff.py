"""Who gets into the admin, and what a moderator cannot do there."""

import base64
import io
import re

import django.test
import pytest
from django.core.management import CommandError, call_command
from django_otp.oath import totp as code_from
from django_otp.plugins.otp_totp.models import TOTPDevice

from accounts.auth import totp
from accounts.models import Invite, Token, User
from moderation.models import Action, Evidence
from outbox.models import Job
from tests.accounts.members import NEW_PASSWORD, PASSWORD, member, sign_in, sign_up
from tests.media.calls import upload
from tests.moderation.desk import Desk, case_of, report, words_of


def sign_in_at(browser, name, password=PASSWORD, *, to="", **fields):
    form = {"username": name, "password": password, **fields}
    return browser.post("/admin/login/", form, query_params={"next": to})


def is_in(browser):
    return browser.get("/admin/accounts/").status_code == 200


def code(secret, steps_ahead=0):
    return f"{code_from(base64.b32decode(secret), drift=steps_ahead):06}"


def test_only_an_active_moderator_signs_in(mod, root):
    member("dee")
    member("idle", is_staff=True)
    browser = django.test.Client()
    assert "is not a moderator's" in words_of(sign_in_at(browser, "dee"))
    assert "is not a moderator's" in words_of(sign_in_at(browser, "idle"))
    assert "password is wrong" in words_of(sign_in_at(browser, "mona", "a guess"))
    assert not is_in(browser)
    assert sign_in_at(browser, "MONA", to="https://elsewhere.example/").url == "/admin/"
    assert sign_in_at(browser, "mona", to="/admin/tweets/").url == "/admin/tweets/"
    browser.post("/admin/logout/")
    assert not is_in(browser)
    root.on_account(mod.person, "suspend", lasts="1 day")
    assert "is suspended" in words_of(sign_in_at(browser, "mona"))


def test_guesses_at_the_admin_and_at_the_api_share_one_limit(mod):
    browser = django.test.Client()
    for _ in range(5):
        sign_in_at(browser, "mona", "a guess")
        sign_in("mona", "a guess", status=401)
    refused = sign_in_at(browser, "mona")
    assert (refused.status_code, int(refused["Retry-After"]) > 0) == (429, True)
    assert not is_in(browser)


def test_a_form_from_another_site_is_refused(mod, ada):
    browser = django.test.Client(enforce_csrf_checks=True)
    browser.force_login(mod.user)
    form = {"action": "warn", "reason": "x"}
    assert browser.post(f"/admin/accounts/{ada.id}/", form).status_code == 403
    assert sign_in_at(browser, "mona").status_code == 403


def test_a_session_ends_with_a_new_password_a_suspension_or_the_role(root):
    changed, suspended, removed = map(Desk.of_moderator, ("one", "two", "three"))
    assert all(is_in(each.http) for each in (changed, suspended, removed))
    body = {"password": PASSWORD, "new_password": NEW_PASSWORD}
    changed.person.post("/v1/users/me/password", body)
    root.undo(root.on_account(suspended.person, "suspend", lasts="1 day"))
    root.on_account(removed.person, "remove")
    root.on_account(removed.person, "appoint")
    assert not any(is_in(each.http) for each in (changed, suspended, removed))


def test_two_factor_sign_in_can_be_required_and_enrolled_in(mod, settings):
    elsewhere = Desk(mod.person)
    settings.STAFF_OTP_REQUIRED = True
    assert mod.http.get("/admin/reports/").url == "/admin/two-factor/"
    assert "not your password" in mod.submit("two-factor/", password="a guess")
    secret = re.search(r"key: (\w+)", mod.submit("two-factor/", password=PASSWORD))[1]
    assert secret in mod.submit("two-factor/", otp="x")
    assert not is_in(mod.http)
    TOTPDevice.objects.update(throttling_failure_count=0)
    assert "Two-factor sign-in is on." in mod.submit("two-factor/", otp=code(secret))
    assert (is_in(mod.http), is_in(elsewhere.http)) == (True, False)
    assert secret not in mod.read("two-factor/")
    browser = django.test.Client()
    assert "authenticator app" in words_of(sign_in_at(browser, "mona"))
    assert not is_in(browser)
    sign_in_at(browser, "mona", otp=code(secret, steps_ahead=1))
    assert is_in(browser)
    totp.reset(int(mod.id))
    assert not is_in(browser)


def test_a_moderator_cannot_act_on_staff_or_see_who_reported_them(mod, root, ada, bob):
    peer = Desk.of_moderator("pia").person
    theirs, ordinary = peer.tweet(media_ids=[upload(peer)["id"]]), ada.tweet()
    report(bob, tweet_id=theirs, comment="a complaint")
    for staff in (peer, mod.person, root.person):
        for action in ("suspend", "verify"):
            said = mod.submit(f"accounts/{staff.id}/", action=action, reason="x", lasts="1 day")
            assert "Only a superuser can act on staff." in said
    assert "done for 1 of 2" in mod.bulk("tweets", "take_down", [theirs, ordinary])
    assert "Tick 1 to" in mod.bulk("reports", "dismiss", [case_of(theirs)])
    assert "a complaint" not in mod.read(f"tweets/{theirs}/")
    assert "a complaint" in root.read(f"tweets/{theirs}/")
    copy = f"/admin/evidence/{Evidence.objects.get(case=case_of(theirs)).id}/0"
    assert [each.http.get(copy).status_code for each in (mod, root)] == [404, 200]
    warning = root.on_account(mod.person, "warn")
    appeal = mod.person.post("/v1/appeals", {"action_id": warning, "text": "Unfair."})
    mod.submit(f"actions/{warning}/", action="undo", reason="x")
    mod.submit(f"appeals/{appeal['id']}/", action="grant", reason="x")
    assert Action.objects.filter(undone_at=None).count() == Action.objects.count() == 2
    said = root.submit(f"accounts/{root.id}/", action="suspend", reason="x", lasts="1 day")
    assert "cannot suspend yourself" in said


def test_a_moderator_cannot_appoint_or_see_parked_jobs(mod, root, ada):
    mod.submit(f"accounts/{ada.id}/", action="appoint", reason="x", is_superuser="on")
    mod.bulk("accounts", "appoint", [ada.id])
    assert not User.objects.get(id=ada.id).is_staff
    job = Job.objects.create(handler="some.handler", event={}, parked_at="2026-01-01T00:00Z")
    form = {"action": "retry", "_selected_action": job.id}
    assert mod.http.post("/admin/parked-jobs/", form).status_code == 403
    assert "Parked jobs" not in mod.read("")
    assert "some.handler" in root.read("parked-jobs/")
    assert "No job is parked." in root.submit("parked-jobs/", **form)
    assert Job.objects.get(id=job.id).parked_at is None


def test_no_page_shows_a_secret_or_a_members_address(mod):
    dee = member("dee")
    secrets = [User.objects.get(id=dee.id).password, "dee@example.org", dee.token]
    secrets += [Token.objects.get(user=dee.id).digest, totp.enrol(int(dee.id)).secret]
    action = mod.on_tweet(tweet := dee.tweet(), "warn")
    for path in ("accounts", f"accounts/{dee.id}", f"tweets/{tweet}", f"actions/{action}"):
        page = mod.http.get(f"/admin/{path}/").text
        assert "@dee" in page
        assert not [each for each in secrets if each in page]
    for lookup in ("password__startswith", "email__contains", "_to_field"):
        assert mod.http.get("/admin/accounts/", {lookup: "password"}).status_code == 400
    assert "@dee" not in mod.read("accounts/", q="dee@example.org")


def test_the_operator_appoints_and_removes_with_a_command(ada):
    call_command("moderator", "ADA", stdout=(out := io.StringIO()))
    assert "changepassword ada" in out.getvalue()
    desk = Desk(ada)
    assert "The operator Appoint as moderator @ada" in desk.read("audit-log/")
    call_command("moderator", "ada", "--remove", stdout=out)
    assert not is_in(desk.http)
    with pytest.raises(CommandError, match="No account is named nobody"):
        call_command("moderator", "nobody")


def test_sign_ups_are_approved_or_rejected_from_the_queue(mod, settings):
    settings.SIGNUP = "approval"
    welcome, spammer = (sign_up(name)["user"]["id"] for name in ("wendy", "spammer"))
    assert "wendy wendy@example.org" in mod.read("sign-ups/")
    assert "still pending" in mod.bulk("accounts", "warn", [spammer])
    mod.bulk("sign-ups", "approve", [welcome], reason="")
    assert "Nobody is waiting" in mod.bulk("sign-ups", "reject", [spammer])
    sign_in("wendy")
    sign_in("spammer", status=401)
    assert "@mona Reject sign-up @spammer" in mod.read("audit-log/")


def test_an_invite_is_shown_once_and_can_be_revoked(mod, settings):
    settings.SIGNUP = "invite"
    made = mod.submit("invites/add/", note="The choir", uses=5, days=0)
    invite_code = re.search(r"\b[0-9a-f]{32}\b", made)[0]
    sign_up("alto", invite_code=invite_code)
    listed = mod.read("invites/")
    assert "The choir 1 of 5 Open" in listed
    assert invite_code not in listed + mod.read("audit-log/")
    mod.bulk("invites", "revoke", [Invite.objects.get().id])
    sign_up("bass", invite_code=invite_code, status=403)
