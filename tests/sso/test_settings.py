"""Linking and unlinking, and the settings of an account that has no password."""

import re
from datetime import timedelta

import pytest
from django.db.models import F
from django.db.models.functions import Now

from accounts.auth import signin, tokens
from accounts.models import User
from core.errors import Problem
from sso.models import Identity, Trip
from tests.accounts.members import NEW_PASSWORD, PASSWORD, member, sign_in
from tests.jobs import drain
from tests.pages.browsing import give_cookie
from tests.sso.people import Visitor, link_to

pytestmark = pytest.mark.usefixtures("acme")

PAGE = "/settings/oidc"


def leave_to_link(visitor, **options):
    return visitor.press(visitor.open(PAGE), "Link", **{"password": PASSWORD, **options})


@pytest.fixture
def newcomer(acme):
    visitor = Visitor("ada")
    visitor.join()
    return visitor


def test_an_owner_links_signs_in_and_unlinks():
    owner = Visitor("a.lovelace", member("ada"))
    assert PAGE in owner.open("/settings").text
    leave_to_link(owner, password="wrong", status=403)
    page = owner.go_on(leave_to_link(owner))
    assert "a.lovelace@example.org" in page.text
    elsewhere = Visitor("a.lovelace")
    elsewhere.sign_in()
    assert "@ada" in elsewhere.open("/settings").text
    owner.press(page, "Unlink", password="wrong", status=403)
    owner.press(page, "Unlink", password=PASSWORD)
    assert "No account here is linked" in Visitor("a.lovelace").sign_in().text


def test_a_person_is_linked_to_one_account(newcomer):
    second = Visitor("ada", member("bob"))
    assert "linked to another account" in second.go_on(leave_to_link(second), 409).text
    assert Identity.objects.get().user.username == "ada"


@pytest.mark.parametrize("meanwhile", ["signed out", "another member"])
def test_linking_needs_the_same_sign_in_on_the_way_back(meanwhile):
    owner = Visitor("ada", ada := member("ada"))
    page = leave_to_link(owner)
    tokens.revoke_all(int(ada.id)) if meanwhile == "signed out" else give_cookie(
        owner, member("bob")
    )
    owner.go_on(page, 400)
    assert not Identity.objects.exists()


def test_deleting_takes_a_new_sign_in_at_the_provider(newcomer):
    page = newcomer.open("/settings/delete")
    assert 'type="password"' not in page.text
    assert "Confirm through Acme" in newcomer.press(page, "Delete", is_sure="on", status=400).text
    page = newcomer.go_through(page)
    assert newcomer.logins == 2
    newcomer.press(page, "Delete", is_sure="on")
    drain()
    assert (User.objects.get().state, Identity.objects.count()) == ("deleted", 0)


def test_two_factor_and_the_address_can_be_changed(newcomer):
    page = newcomer.go_through(newcomer.open("/settings/email"))
    newcomer.press(page, "Change the address", email="ada@example.com")
    assert User.objects.get().email == "ada@example.com"
    page = newcomer.go_through(newcomer.open("/settings/two-factor"))
    assert "otpauth:" in newcomer.press(page, "Set it up").text


def test_unlinking_takes_a_password_which_can_be_set(newcomer):
    page = newcomer.open(link_to(newcomer.open(PAGE), "set a password"))
    newcomer.press(newcomer.go_through(page), "Change the password", new_password=NEW_PASSWORD)
    sign_in("ada", NEW_PASSWORD)
    newcomer.press(newcomer.open(PAGE), "Unlink", password=NEW_PASSWORD)
    assert not Identity.objects.exists()


def test_an_old_session_at_the_provider_confirms_nothing(newcomer):
    url = newcomer.provider_url(newcomer.open("/settings/delete"))
    Trip.objects.update(started_at=F("started_at") + timedelta(minutes=5))
    back = newcomer.authorize(re.sub("&prompt=login|&max_age=0", "", url))
    assert "did not ask you to sign in again" in newcomer.open(back, 400).text
    assert newcomer.logins == 1


def test_somebody_elses_sign_in_confirms_nothing(newcomer):
    (bob := Visitor("bob")).join()
    page = newcomer.open("/settings/delete")
    newcomer.open(bob.authorize(newcomer.provider_url(page)), 403)
    page = newcomer.open(f"/settings/delete?oidc={Trip.objects.get().state}")
    newcomer.press(page, "Delete", is_sure="on", status=400)


def test_a_confirmation_runs_out(newcomer):
    page = newcomer.go_through(newcomer.open("/settings/delete"))
    Trip.objects.update(expires_at=Now())
    newcomer.press(page, "Delete", is_sure="on", status=400)


def test_a_stand_in_is_for_one_account_and_signs_nobody_in(newcomer):
    Visitor("bob").join()
    ada, bob = User.objects.order_by("id")
    stand_in = signin.stand_in_for_password(ada)
    assert signin.confirm_password(ada.id, stand_in) == ada
    with pytest.raises(Problem):
        signin.confirm_password(bob.id, stand_in)
    sign_in("ada", stand_in, status=401)
