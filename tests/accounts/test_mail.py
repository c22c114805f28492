from datetime import timedelta

import httpx
from django.utils import timezone

from accounts.mail import sending
from accounts.models import Letter
from core.cache import generation
from outbox.models import Job
from outbox.running import MAX_ATTEMPTS
from tests.accounts.members import PASSWORD, MailServer, link_in, sign_up
from tests.jobs import drain
from tests.stack.harness import Stack, wait_for


def make_due():
    Letter.objects.update(due_at=timezone.now())


def test_mail_outlasts_an_outage_which_holds_nothing_else_back(smtp):
    cache = generation.poll().cache
    smtp.stop()
    sign_up("ada")
    for _ in range(MAX_ATTEMPTS + 2):
        make_due()
        assert smtp.collect() == []
        assert Letter.objects.get().due_at > timezone.now()
        assert not Job.objects.exists()
    smtp.start()
    make_due()
    assert [message["To"] for message in smtp.collect()] == ["ada@example.org"]
    assert not Letter.objects.exists()
    assert generation.poll().cache == cache


def test_a_refused_letter_is_dropped_a_deferred_one_waits_and_neither_blocks_the_next(smtp):
    smtp.refusals = {"ada@example.org": "550 No such user", "bob@example.org": "450 Later"}
    for name in ("ada", "bob", "cy"):
        sign_up(name)
    assert [message["To"] for message in smtp.collect()] == ["cy@example.org"]
    assert Letter.objects.get().address == "bob@example.org"
    Letter.objects.update(created_at=timezone.now() - timedelta(days=4))
    make_due()
    smtp.collect()
    assert not Letter.objects.exists()


def test_one_job_sends_all_the_mail_and_holds_no_address(smtp):
    for name in ("ada", "bob"):
        sign_up(name)
        sending.call_for_worker()
    assert [job.event for job in Job.objects.all()] == [{"type": "MailDue"}]
    assert len(smtp.collect()) == 2


def test_without_a_server_mail_goes_to_the_log(dee, stranger, browser, settings, caplog):
    settings.EMAIL_BACKEND = "accounts.mail.sending.LogBackend"
    stranger.post("/v1/password-resets", {"email": "dee@example.org"})
    sending.call_for_worker()
    drain()
    sending.wait()
    assert browser.get(link_in(caplog.text)).status_code == 200


def test_a_running_stack_mails_a_link_that_starts_the_account():
    server = MailServer()
    server.start()
    env = {"TWITE_SMTP_URL": f"smtp://127.0.0.1:{server.port}", "TWITE_MAIL_FROM": "t@example.org"}
    body = {"username": "ada", "email": "ada@example.org", "password": PASSWORD}
    try:
        with Stack(env=env) as stack, httpx.Client(base_url=stack.url, timeout=30) as http:
            assert http.post("/v1/users", json=body).json()["state"] == "unconfirmed"
            (message,) = wait_for(lambda: server.received)
            assert message["From"] == "t@example.org"
            link = link_in(message.get_content())
            assert http.post(link).status_code == 200
            assert http.post("/v1/tokens", json=body).status_code == 201
            assert link.partition("=")[2] not in stack.log("web") + stack.log("worker")
    finally:
        server.stop()
