from urllib.parse import parse_qs, urlsplit

import pytest
from django.db.models.functions import Now
from django_otp.oath import totp
from django_otp.plugins.otp_totp.models import TOTPDevice

from accounts import deletion, invites, signup, standing
from accounts.models import User
from community.models import SignUpRecord
from community.signups import blocks
from sso import trips
from sso.models import Identity, Trip
from tests.accounts.members import member
from tests.client import Client
from tests.oauth.flow import App
from tests.sso.people import BUTTON, Visitor, link_to
from twitter.stack.ports import free_port

pytestmark = pytest.mark.usefixtures("acme")


def joined(login="ada"):
    Visitor(login).join()
    return User.objects.get(username=login)


def with_two_factor(user):
    device = TOTPDevice.objects.create(user=user, confirmed=True)
    return f"{totp(device.bin_key):06}"


@pytest.mark.parametrize("client", [{}, {"OIDC_CLIENT_ID": "public", "OIDC_CLIENT_SECRET": ""}])
def test_a_new_person_chooses_a_name_and_is_known_next_time(settings, client):
    for name, value in client.items():
        setattr(settings, name, value)
    first = Visitor("ada.l")
    page = first.sign_in()
    assert 'value="ada_l"' in page.text
    assert "reserved" in first.press(page, "Create", username="admin", status=409).text
    assert first.press(page, "Create", username="ada").wsgi_request.path == "/welcome"
    user = User.objects.get()
    assert (user.email, user.state, user.has_usable_password()) == (
        "ada.l@example.org",
        "active",
        False,
    )
    again = Visitor("ada.l")
    page = again.go_through(again.open("/settings"))
    assert (page.wsgi_request.path, "@ada" in page.text) == ("/settings", True)


def test_a_matching_address_links_nothing():
    ada, visitor = member("ada"), Visitor("ada")
    page = visitor.sign_in()
    assert "An account here has your address" in page.text
    assert not visitor.is_signed_in
    visitor.press(page, "Create", status=409)
    visitor.press(page, "Create", username="ada2")
    other = Identity.objects.get().user
    assert (other.id != int(ada.id), other.email) == (True, "")


def test_an_unverified_address_is_not_taken_over():
    assert joined("unverified").email == ""


def test_the_sign_up_mode_applies(settings):
    visitor = Visitor("ada")
    page = visitor.sign_in()
    settings.SIGNUP = "closed"
    assert "not taking new accounts" in visitor.press(page, "Create", status=403).text
    settings.SIGNUP = "invite"
    visitor.press(page, "Create", status=403)
    assert not User.objects.exists()
    visitor.press(page, "Create", invite_code=invites.create()[1])
    assert visitor.is_signed_in
    settings.SIGNUP = "approval"
    waiting = Visitor("bob")
    assert "yet to approve" in waiting.join(reason="I count herons.").text
    assert SignUpRecord.objects.get(user__username="bob").reason == "I count herons."
    assert "yet to approve" in waiting.sign_in().text
    assert not waiting.is_signed_in
    signup.approve(User.objects.get(username="bob").id)
    waiting.sign_in()
    assert waiting.is_signed_in


@pytest.mark.parametrize(("blocked", "status"), [("example.org", 400), ("127.0.0.0/24", 403)])
def test_the_sign_up_blocks_apply(blocked, status):
    blocks.entry(blocked).save()
    assert "This server " in Visitor("ada").join(status=status).text
    assert not User.objects.exists()


def test_two_factor_sign_in_still_applies():
    code, visitor = with_two_factor(joined()), Visitor("ada")
    page = visitor.sign_in()
    state = parse_qs(page.wsgi_request.META["QUERY_STRING"])["oidc"][0]
    without_code = {"csrfmiddlewaretoken": visitor.cookies["csrftoken"].value, "oidc": state}
    assert 'name="otp"' in visitor.post("/auth/sign_in", without_code).text
    page = visitor.press(page, "Sign in", otp="000", status=400)
    assert not visitor.is_signed_in
    TOTPDevice.objects.update(throttling_failure_count=0)
    visitor.press(page, "Verify", otp=code)
    assert visitor.is_signed_in


@pytest.mark.parametrize("account", ["new", "linked", "two-factor"])
def test_an_app_gets_its_token_only_once_the_person_allows_it(account):
    user = None if account == "new" else joined()
    typed = {"otp": with_two_factor(user)} if account == "two-factor" else {}
    app, visitor = App(), Visitor("ada")
    page = visitor.go_through(visitor.open(app.url(state="a b&c")))
    if account == "new":
        page = visitor.press(page, "Create")
    assert "use your account?" in page.text
    assert page["Cross-Origin-Opener-Policy"] == "unsafe-none"
    answer = visitor.post(*visitor.filled(page, "Sign in and allow", **typed))
    sent = parse_qs(urlsplit(answer["Location"]).query)
    assert sent["state"] == ["a b&c"]
    token = app.exchange(sent["code"][0])["access_token"]
    assert Client(token).get("/v1/users/me")["username"] == "ada"
    assert not visitor.is_signed_in
    assert BUTTON in visitor.open(page.wsgi_request.get_full_path()).text  # The proof is used up.


def test_a_suspended_member_can_only_appeal_and_leave():
    standing.suspend(joined().id)
    visitor = Visitor("ada")
    page = visitor.press(visitor.sign_in(), "Sign in", status=403)
    assert not visitor.is_signed_in
    page = visitor.go_through(visitor.open(link_to(page, "See why")))
    page = visitor.press(page, "Sign in")
    assert "You have no notices" in page.text
    visitor.press(visitor.press(page, "Export or delete"), "Delete", is_sure="on")
    assert User.objects.get().state == "deleted"


def test_a_deleted_account_is_not_signed_in_and_its_person_may_join_again():
    deletion.delete(joined().id)
    Visitor("ada").join(username="ada2")
    assert Identity.objects.get().user.username == "ada2"


def test_a_link_made_under_another_issuer_does_not_count():
    joined()
    Identity.objects.update(issuer="https://other.example")
    assert "No account here is linked" in Visitor("ada").sign_in().text


def test_a_form_that_waits_for_the_sign_in_is_kept():
    joined()
    visitor = Visitor("ada")
    visitor.open("/auth/sign_in")
    form = {"csrfmiddlewaretoken": visitor.cookies["csrftoken"].value, "bio": "Counts herons."}
    page = visitor.press(visitor.post("/settings/profile", form), BUTTON)
    assert "Counts herons." in visitor.go_on(page).text


def test_the_way_back_works_once_and_only_in_the_browser_that_left():
    joined()
    visitor, other = Visitor("ada"), Visitor("bob")
    back = visitor.authorize(visitor.provider_url(visitor.open("/auth/sign_in")))
    other.provider_url(other.open("/auth/sign_in"))
    assert "another browser" in other.open(back, 400).text
    copy = visitor.twin()
    visitor.open(back)
    copy.open(back, 400)
    assert (visitor.is_signed_in, other.is_signed_in) == (True, False)


@pytest.mark.parametrize("fault", [{"nonce": "x"}, {"verifier": "x" * 43}, {"expires_at": Now()}])
def test_an_answer_that_does_not_fit_the_trip_is_refused(fault):
    joined()
    visitor = Visitor("ada")
    back = visitor.authorize(visitor.provider_url(visitor.open("/auth/sign_in")))
    Trip.objects.update(**fault)
    assert "Try again" in visitor.open(back, 400).text
    assert not visitor.is_signed_in
    trips.purge_expired()
    assert Trip.objects.exists() != ("expires_at" in fault)


def test_cancelling_at_the_provider_leads_back_to_where_one_was():
    visitor, consent = Visitor("ada"), App().url()
    asked = visitor.at_provider.get(visitor.provider_url(visitor.open(consent)))
    page = visitor.open(visitor.authorize(f"{asked.next_request.url}/abort"), 400)
    assert "Acme did not sign you in" in page.text
    assert "use your account?" in visitor.open(link_to(page, "Try again")).text


@pytest.mark.parametrize("onward", ["//elsewhere.example/", "/a\0b"])
def test_the_next_page_is_always_a_path_on_this_site(onward):
    joined()
    visitor = Visitor("ada")
    url = visitor.get("/auth/oidc", {"next": onward})["Location"]
    assert visitor.get(visitor.authorize(url))["Location"] == "/home"


def test_abandoned_trips_are_deleted_as_fast_as_new_ones_begin():
    for _ in range(3):
        Trip.objects.update(expires_at=Now())
        Visitor("ada").get("/auth/oidc")
    assert Trip.objects.count() == 1


def test_a_wrong_secret_and_a_provider_that_is_down_are_explained(settings, caplog):
    settings.OIDC_CLIENT_SECRET = "wrong"
    assert "could not be verified" in Visitor("ada").sign_in(400).text
    assert "invalid_client" in caplog.text
    settings.OIDC_ISSUER = f"http://127.0.0.1:{free_port()}"
    assert "Acme does not answer" in Visitor("ada").open("/auth/oidc", 503).text


def test_without_a_provider_the_pages_offer_none(settings):
    settings.OIDC_ISSUER = ""
    for path in ("/auth/sign_in", "/auth/sign_up", "/notices", App().url()):
        assert "oidc" not in Visitor("ada").open(path).text
