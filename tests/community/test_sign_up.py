"""Agreement, the reason, blocks and proof of work."""

from datetime import timedelta

import altcha
import pytest
from django.utils import timezone

from accounts import invites
from accounts.models import User
from community.models import SignUpBlock, SignUpRecord
from community.signups import proof_of_work, records
from tests.accounts.members import PASSWORD, client_at, member, sign_up
from tests.mastodon.apps import App
from tests.oauth import flow
from tests.pages.test_joining import join


def block(mod, *lines):
    return mod.submit("sign-up-blocks/add/", entries="\r\n".join(lines))


def sign_up_in_an_app(name, status=200, **fields):
    app = App(flow.App().as_itself(scope="write").token)
    body = {"username": name, "email": f"{name}@example.org", "password": PASSWORD}
    return app.post("accounts", body | {"agreement": True} | fields, status=status)


@pytest.fixture
def solved(root, stranger, monkeypatch):
    """Turns the check on. Gives the answer to a new puzzle, found by ALTCHA's own solver."""
    monkeypatch.setattr(proof_of_work, "TRIES", range(3, 6))
    root.submit("settings/", proof_of_work="on")

    def solve():
        challenge = altcha.Challenge.from_dict(stranger.get("/v1/site/challenge"))
        return altcha.Payload(challenge, altcha.solve_challenge(challenge))

    return solve


def test_the_page_asks_for_agreement_once_there_is_something_to_agree_to(root):
    join(username="early", email="early@example.org")
    root.submit("rules/add/", text="Be kind.")
    refused = join(status=400)
    assert "Be kind." in refused
    assert "Tick the box" in refused
    join(agreement="on")
    assert SignUpRecord.objects.get(user__username="eve").agreed


def test_a_released_client_sends_neither_agreement_nor_reason(root, settings):
    settings.SIGNUP = "approval"
    root.submit("rules/add/", text="Be kind.")
    assert sign_up("old")["state"] == "pending"
    assert "agreement" in sign_up("new", agreement=False, status=400)["errors"]
    assert not SignUpRecord.objects.get().agreed


def test_moderators_see_each_applicants_reason_and_address(mod, settings):
    settings.SIGNUP = "approval"
    sign_up("one", reason="I keep <b>bees</b>.", client=client_at("192.0.2.7"))
    sign_up_in_an_app("two", reason="I keep goats.")
    assert "Say why" in join(reason=" ", status=400)
    join(reason="I keep\r\nhens.")
    join(username="guest", email="guest@example.org", reason="", invite_code=invites.create()[1])
    queue = mod.read("sign-ups/")
    for said in ("I keep <b>bees</b>.", "192.0.2.7", "I keep goats.", "I keep hens."):
        assert said in queue


def test_the_address_is_erased_after_thirty_days(servers):
    sign_up("old"), sign_up("new")
    old = SignUpRecord.objects.filter(user__username="old")
    old.update(created_at=timezone.now() - timedelta(days=30, minutes=1))
    records.erase_old_addresses()
    addresses = dict(SignUpRecord.objects.values_list("user__username", "address"))
    assert addresses == {"old": "", "new": "127.0.0.1"}


@pytest.mark.parametrize(
    ("entry", "refused", "allowed"),
    [
        ("spam.example", ["a@SPAM.example", "a@mx.spam.example"], ["spam.example@nospam.example"]),
        ("*@bücher.example", ["a@xn--bcher-kva.example", "a@bücher.example"], ["a@bucher.example"]),
        ("Eve+x@mail.example", ["eve@mail.example", "EVE+y@mail.example"], ["e.ve@mail.example"]),
        ("e.ve@gmail.com", ["eve@googlemail.com", "ev.e+1@gmail.com"], ["steve@gmail.com"]),
    ],
)
def test_an_e_mail_block_covers_every_spelling(mod, entry, refused, allowed):
    block(mod, entry)
    for email in refused:
        assert "does not accept" in sign_up("eve", email=email, status=400)["errors"]["email"][0]
    for email in allowed:
        sign_up("eve", email=email)


def test_no_way_in_gets_round_an_e_mail_block(mod, smtp):
    block(mod, "spam.example")
    email = "eve@spam.example"
    assert "does not accept" in join(email=email, status=400)
    sign_up_in_an_app("eve", email=email, status=422)
    unconfirmed = App(sign_up_in_an_app("eve")["access_token"])
    unconfirmed.post("emails/confirmations", {"email": email}, status=422)
    member("dee").post("/v1/users/me/email", {"password": PASSWORD, "email": email}, status=400)
    assert not User.objects.filter(unconfirmed_email=email).exists()


@pytest.mark.parametrize(
    ("entry", "refused", "allowed"),
    [
        ("192.0.2.7", "192.0.2.7", "192.0.2.8"),
        ("192.0.2.77/25", "::ffff:192.0.2.1", "192.0.2.128"),
        ("2001:DB8::1", "2001:db8::ffff", "2001:db8:0:1::1"),
        ("2001:db8::/32", "2001:db8:5::1", "2001:db9::1"),
    ],
)
def test_a_network_block(mod, entry, refused, allowed):
    block(mod, entry)
    assert "your network" in sign_up("eve", client=client_at(refused), status=403)["detail"]
    sign_up("eve", client=client_at(allowed))
    mod.bulk("sign-up-blocks", "unblock", [SignUpBlock.objects.get().id])
    sign_up("fay", client=client_at(refused))


@pytest.mark.parametrize("line", ["0.0.0.0/0", "192.0.2.*", "300.1.1.1", "spam", "a b@c.example"])
def test_a_bad_line_is_named_and_nothing_is_added(mod, line):
    assert f"“{line}” is" in block(mod, "spam.example", line)
    assert not SignUpBlock.objects.exists()


def test_a_published_list_can_be_pasted(mod):
    lines = ["# Throw-away domains", "", *(f"d{n}.example" for n in range(3000)), "D1.example"]
    assert "Added 3,000 to the list" in block(mod, *lines)
    assert "2,980 more" in mod.read("audit-log/")


def test_each_proof_makes_one_account_and_a_refused_sign_up_spends_none(solved, ada):
    proof = solved().to_base64()
    sign_up("ada", proof=proof, status=409)
    sign_up("eve", proof=proof)
    assert "has been used" in sign_up("fay", proof=proof, status=400)["detail"]
    assert not User.objects.filter(username="fay").exists()


def test_no_way_in_gets_round_the_proof_but_an_invite(solved, settings, anyone):
    assert "/auth/sign_up" in sign_up("eve", status=400)["detail"]
    sign_up_in_an_app("eve", status=422)
    assert "JavaScript" in join(status=400)
    assert anyone.get("/api/v2/instance")["registrations"]["url"].endswith("/auth/sign_up")
    sign_up("eve", invite_code="made up", status=400)
    settings.SIGNUP = "approval"
    sign_up("eve", invite_code="made up", status=403)
    sign_up("eve", invite_code=invites.create()[1])


def test_a_wrong_forged_or_old_proof_is_refused(solved, monkeypatch):
    wrong, forged = solved(), solved()
    wrong.solution.derived_key = "00" * 32
    forged.challenge.parameters.nonce = "00" * 16
    for proof in (wrong.to_base64(), forged.to_base64(), "é", "e30=", "W10="):
        assert "has failed" in sign_up("eve", proof=proof, status=400)["detail"]
    monkeypatch.setattr(proof_of_work, "LASTS_SECONDS", -1)
    assert "expired" in sign_up("eve", proof=solved().to_base64(), status=400)["detail"]
