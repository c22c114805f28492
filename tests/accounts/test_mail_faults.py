"""Mail servers that are slow, that refuse Twite, or that speak TLS."""

import asyncio
import socket
import threading
import time
from datetime import timedelta

import httpx
import pytest
from aiosmtpd.smtp import AuthResult
from django.utils import timezone

from accounts.mail import delivery, sending
from accounts.models import Letter
from outbox.models import Job
from tests.accounts.members import PASSWORD, MailServer, sign_up
from tests.accounts.test_mail import make_due
from tests.certificates import certificates
from tests.jobs import drain
from tests.moderation.desk import Desk
from tests.ops.test_metrics import scrape
from tests.stack.harness import Stack, wait_for
from tests.stack.observe import sql
from twitter.doctor import mail
from twitter.doctor.checks import examine

__all__ = ["certificates", "scrape"]


class SlowServer(MailServer):
    """It has the letter at once, and says so only when `answering` is set."""

    def __init__(self):
        super().__init__()
        self.answering = threading.Event()

    async def handle_DATA(self, server, session, envelope):
        reply = await super().handle_DATA(server, session, envelope)
        while not self.answering.is_set():
            await asyncio.sleep(0.05)
        return reply


@pytest.fixture
def slow():
    server = SlowServer()
    server.start(timeout=600)
    yield server
    server.answering.set()
    sending.wait()
    server.stop()


def test_a_slow_server_gets_a_letter_once_and_holds_no_job(smtp, slow, settings, monkeypatch):
    assert settings.EMAIL_TIMEOUT >= 600
    monkeypatch.setattr(delivery, "LEASE", timedelta(seconds=3))
    monkeypatch.setattr(delivery, "RENEW_SECONDS", 0.2)
    settings.EMAIL_PORT = slow.port
    sign_up("ada")
    sending.call_for_worker()
    drain()
    wait_for(lambda: slow.received)
    until = time.monotonic() + 6
    while time.monotonic() < until:
        sending.call_for_worker()
        assert not Job.objects.exists()  # So no other worker would take the letter.
        time.sleep(0.1)
    slow.answering.set()
    assert len(slow.collect()) == 1
    assert not Letter.objects.exists()


@pytest.mark.parametrize(
    ("reply", "outlasts_days"),
    [
        ("530 5.7.0 Authentication required", True),
        ("530 Must issue a STARTTLS command first", True),
        ("535 5.7.8 Bad credentials", True),
        ("504 5.5.2 Helo command rejected", False),
        ("554 5.7.1 Relay access denied", False),
        ("550 Relaying denied", False),
        ("553 Sender address rejected: not owned by user", False),
    ],
)
def test_the_operators_fault_keeps_the_letter_and_is_shown(smtp, scrape, reply, outlasts_days):
    smtp.refusals = {"ada@example.org": reply}
    sign_up("ada")
    assert smtp.collect() == []
    (finding,) = mail.letters()
    assert finding.level == "FAIL"
    assert reply in finding.text
    assert scrape().total("twite_mail_stuck") == 1

    Letter.objects.update(created_at=timezone.now() - timedelta(days=4))
    make_due()
    smtp.collect()
    smtp.refusals = {}
    make_due()
    assert len(smtp.collect()) == outlasts_days
    assert list(mail.letters()) == []


@pytest.mark.parametrize(
    "reply", ["550 5.1.1 User unknown in relay recipient table", "552 5.2.2 Full", "450 Greylisted"]
)
def test_the_recipients_fault_is_not_shown_as_the_operators(smtp, reply):
    smtp.refusals = {"ada@example.org": reply}
    sign_up("ada")
    smtp.collect()
    assert Letter.objects.count() == reply.startswith("4")
    assert list(mail.letters()) == []


def test_a_letter_that_waits_for_the_operator_holds_up_no_other(smtp):
    smtp.refusals = {"ada@example.org": "530 Authentication required"}
    sign_up("ada")
    sign_up("bob")
    assert [message["To"] for message in smtp.collect() + smtp.collect()] == ["bob@example.org"]


def test_a_worker_that_stops_does_not_wait_for_a_server_that_never_greets(
    smtp, settings, monkeypatch
):
    monkeypatch.setattr(delivery, "_stopping", threading.Event())
    sign_up("ada")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        settings.EMAIL_PORT, settings.EMAIL_TIMEOUT = silent.getsockname()[1], 30
        sending.call_for_worker()
        drain()
        with silent.accept()[0]:
            delivery.stop()
            assert Letter.objects.get().fault == ""  # The sender is still waiting.
    sending.wait()
    assert "Connection unexpectedly closed" in Letter.objects.get().fault


def test_the_admin_and_the_doctor_say_that_mail_is_stuck(smtp):
    root, mod = Desk.of_superuser("olga"), Desk.of_moderator("mona")
    assert "Mail is not going out" not in root.read("")
    smtp.refusals = {"ada@example.org": "530 Authentication required"}
    sign_up("ada")
    smtp.collect()
    assert "1 letter is waiting. The mail server answered: 530 Authentication" in root.read("")
    assert "1 letter is waiting. Tell the site's operator" in mod.read("")
    assert any("530 Authentication" in each.text for each in examine())


@pytest.mark.filterwarnings("ignore:.*(AUTH|login_data)")
@pytest.mark.parametrize("mode", ["EMAIL_USE_TLS", "EMAIL_USE_SSL"])
def test_tls_takes_a_trusted_certificate_for_the_name_and_then_the_password(
    smtp, settings, certificates, monkeypatch, mode
):
    passwords = []

    def authenticate(server, session, envelope, mechanism, given):
        passwords.append(given.password)
        return AuthResult(success=given.password == b"sesame", handled=False)

    def complaint():
        make_due()
        assert smtp.collect() == []
        with pytest.raises(OSError, match=r"certificate|535"):
            list(mail.server())
        return Letter.objects.get().fault

    context = certificates.server_context
    starttls = {"tls_context": context, "require_starttls": True}
    implicit = {"ssl_context": context, "auth_require_tls": False}
    smtp.stop()
    smtp.start(authenticator=authenticate, **(starttls if mode == "EMAIL_USE_TLS" else implicit))
    setattr(settings, mode, True)
    settings.EMAIL_HOST_USER, settings.EMAIL_HOST_PASSWORD = "twite", "wrong"
    sign_up("ada")

    assert "unable to get local issuer" in complaint()
    monkeypatch.setenv("SSL_CERT_FILE", str(certificates.ca))
    assert "mismatch" in complaint()
    assert passwords == []
    settings.EMAIL_HOST = "localhost"
    assert "535" in complaint()
    settings.EMAIL_HOST_PASSWORD = "sesame"
    make_due()
    assert [message["To"] for message in smtp.collect()] == ["ada@example.org"]
    assert [each.level for each in mail.server()] == ["ok"]


def test_starttls_never_falls_back_to_the_clear(smtp, settings):
    settings.EMAIL_USE_TLS = True
    sign_up("ada")
    assert smtp.collect() == []
    assert "STARTTLS" in Letter.objects.get().fault


@pytest.mark.scale
def test_a_letter_outlasts_a_jobs_time_limit_and_a_restart_and_arrives_once(slow):
    body = {"username": "ada", "email": "ada@example.org", "password": PASSWORD}
    with Stack(env={"TWITE_SMTP_URL": f"smtp://127.0.0.1:{slow.port}"}) as stack:
        httpx.post(f"{stack.url}/v1/users", json=body, timeout=30).raise_for_status()
        wait_for(lambda: slow.received)
        time.sleep(65)
        stack.drain(seconds=5)
        answer = threading.Timer(30, slow.answering.set)
        answer.start()
        stack.twite("restart")
        answer.join()
        database = stack.status()["database_url"]
        wait_for(lambda: not sql(database, "SELECT count(*) FROM accounts_letter"), seconds=5)
    assert len(slow.received) == 1
