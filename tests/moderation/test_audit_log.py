"""All that staff and the operator do to accounts is in the audit log, and can be found there."""

import io

import pytest
from django.core.management import call_command
from django.utils import timezone

from moderation import staff
from moderation.models import AuditEntry
from outbox.models import Job
from tests.accounts.conftest import dee
from tests.accounts.members import NEW_PASSWORD, PASSWORD, sign_up
from tests.accounts.test_totp import OTP, enrol
from tests.transfer import archives
from transfer.models import Import

__all__ = ["dee"]


def logged():
    return list(AuditEntry.objects.order_by("id").values_list("actor_name", "verb", "target"))


def run(*command):
    call_command(*command, stdout=io.StringIO())


def test_the_operators_commands_are_logged(dee, monkeypatch):
    monkeypatch.setattr("getpass.getpass", lambda prompt: NEW_PASSWORD)
    run("reset_otp", "dee")  # It was not on.
    dee.post(f"{OTP}/confirm", {"otp": enrol(dee)()})
    dee.tweet()
    job = Job.objects.first()
    Job.objects.filter(id=job.id).update(parked_at=timezone.now())
    run("createsuperuser", "--noinput", "--username=root", "--email=root@example.org")
    run("reset_otp", "dee"), run("changepassword", "dee"), run("token", "dee")
    run("outbox", "--retry"), run("invite")
    *entries, invite = logged()
    assert entries == [
        ("", "Create superuser", "@root"),
        ("", "Turn off two-factor sign-in", "@dee"),
        ("", "Set password", "@dee"),
        ("", "Make access token", "@dee"),
        ("", "Retry job", f"Job {job.id}, {job.handler}"),
    ]
    assert invite[:2] == ("", "Make invite")


def test_the_operators_imports_and_exports_are_logged(dee, tmp_path):
    dee.tweet()
    (archive := tmp_path / "x.zip").write_bytes(archives.archive(archives.tweet(1)))
    run("export_account", "dee", tmp_path / "dee.zip")
    for options in ([archive, "--dry-run"], [archive], ["--undo"]):
        run("import_archive", "dee", *options)
    job = Import.objects.get(dry_run=False)
    verbs = ["Export account", f"Start import {job.id}", f"Undo import {job.id}"]
    assert logged() == [("", verb, "@dee") for verb in verbs]


@pytest.mark.parametrize("is_staff", [True, False])
def test_what_staff_do_to_their_own_account_is_logged(dee, settings, is_staff):
    settings.OTP_TOTP_THROTTLE_FACTOR = 0
    if is_staff:
        staff.appoint(None, int(dee.id))
    proof = {"password": PASSWORD}
    codes = dee.post(f"{OTP}/confirm", {"otp": enrol(dee)()})["recovery_codes"]
    codes = dee.post(f"{OTP}/recovery-codes", proof | {"otp": codes[0]})["recovery_codes"]
    dee.delete(OTP, proof | {"otp": "wrong"}, status=403)
    for code in codes[:2]:
        dee.delete(OTP, proof | {"otp": code})
    dee.delete("/v1/users/me", proof)
    verbs = [
        *("Turn on two-factor sign-in", "Make new recovery codes"),
        *("Turn off two-factor sign-in", "Delete own account"),
    ]
    assert [verb for actor, verb, _ in logged() if actor] == (verbs if is_staff else [])


def test_the_search_finds_a_name_that_is_gone_and_other_targets(mod, ada, settings):
    mod.on_account(ada, "warn")
    ada.edit(username="lovelace")
    mod.submit("block-lists/add/", kind="domain", terms="spam.example")
    settings.SIGNUP = "approval"
    mod.bulk("sign-ups", "reject", [sign_up("eve")["user"]["id"]])
    sign_up("eve")
    found = {"@EVE": "Reject sign-up", "ada": "Warn", "lovelace": "Warn", "spam.": "Block domain"}
    for typed, verb in found.items():
        page = mod.read("audit-log/", q=typed)
        assert {each for each in found.values() if each in page} == {verb}
