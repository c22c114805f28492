"""Nobody is left stuck by a mistyped address, a missing mail or a change of name."""

import pytest
from django.utils import timezone

from accounts import invites
from accounts.models import FormerName, User
from tests.accounts.members import NEW_PASSWORD, PASSWORD, sign_in, sign_up
from tests.jobs import drain
from tests.mastodon.apps import App
from tests.oauth import flow
from tests.oauth.flow import Browser
from tests.pages.reading import Page

RIGHT = {"username": "eve", "password": PASSWORD, "email": "eve@example.org"}


def confirm(link):
    browser = Browser()
    return browser.submit(browser.get(link))


def by_page(fields):
    browser = Browser()
    return browser.submit(browser.get("/auth/setup"), **fields).status_code


def by_api(fields):
    return Browser().post("/v1/confirmations", fields, "application/json").status_code


def by_signing_up_again(fields):
    return (
        Browser().post("/v1/users", fields | {"invite_code": "x"}, "application/json").status_code
    )


@pytest.mark.parametrize("correct", [by_page, by_api, by_signing_up_again])
def test_a_mistyped_address_is_corrected_with_the_password(smtp, settings, correct):
    settings.SIGNUP = "invite"
    sign_up("eve", email="eve@exmaple.org", invite_code=invites.create()[1])
    astray = smtp.link()
    assert correct(RIGHT | {"password": NEW_PASSWORD}) >= 400
    assert smtp.collect() == []
    assert correct(RIGHT) < 300
    link = smtp.link()
    assert Browser().get(astray).status_code == 400
    assert 'href="/auth/sign_in"' in confirm(link).text
    assert User.objects.get().email == "eve@example.org"
    sign_in("eve")
    assert correct(RIGHT | {"email": "thief@example.org"}) >= 400


def test_signing_in_too_early_shows_where_the_link_went(smtp):
    sign_up("eve", email="eve@exmaple.org")
    detail = sign_in("eve", status=403)["detail"]
    assert ("eve@exmaple.org" in detail, "/auth/setup" in detail) == (True, True)
    browser = Browser()
    for page in (browser.submit(browser.get("/auth/sign_in"), **RIGHT), flow.App().allow("eve")):
        assert 'href="/auth/setup?username=eve"' in page.text


@pytest.mark.parametrize(("mode", "status"), [("open", 201), ("approval", 403)])
def test_a_reset_reaches_an_unconfirmed_account_and_confirms_it(
    smtp, stranger, settings, mode, status
):
    settings.SIGNUP = mode
    sign_up("eve")
    smtp.collect()
    stranger.post("/v1/password-resets", {"email": "EVE@example.org"})
    browser = Browser()
    done = browser.submit(browser.get(smtp.link()), password=NEW_PASSWORD)
    assert 'href="/auth/sign_in"' in done.text
    assert User.objects.get().email == "eve@example.org"
    assert [message["To"] for message in smtp.collect()] == ["eve@example.org"]
    sign_in("eve", NEW_PASSWORD, status=status)


def test_a_reset_link_to_a_mistyped_address_ends_with_its_correction(smtp, stranger):
    sign_up("eve", email="eve@exmaple.org")
    smtp.collect()
    stranger.post("/v1/password-resets", {"email": "eve@exmaple.org"})
    astray = smtp.link()
    by_api(RIGHT)
    assert Browser().get(astray).status_code == 400


def test_an_address_that_an_account_only_asks_for_gets_no_reset(dee, smtp, stranger):
    dee.post("/v1/users/me/email", {"password": PASSWORD, "email": "new@example.org"})
    smtp.collect()
    stranger.post("/v1/password-resets", {"email": "new@example.org"})
    assert smtp.collect() == []


def test_a_site_without_mail_promises_none(stranger):
    page = Page("/reset-password")
    assert ("sends no mail" in page.html, 'name="email"' in page.html) == (True, False)
    assert "sends no mail" in stranger.post("/v1/password-resets", {"email": "a@b.org"})["detail"]


def test_a_former_name_leads_to_its_owner_while_it_is_held(ada, bob, stranger):
    own, mention = ada.tweet("kites"), bob.tweet("hello @ada")
    ada.edit(username="lovelace")
    late = bob.post("/v1/tweets", {"text": "@Ada, only for you", "visibility": "mentioned"})
    drain()
    assert ada.get(f"/v1/tweets/{late['id']}")["entities"]["mentions"][0]["user_id"] == ada.id
    assert Page("/@ADA", status=302).response["Location"] == "/@lovelace"
    assert App(bob.token).get("accounts/lookup", acct="ada")["id"] == ada.id
    assert stranger.ids("/v1/search", q="from:ada") == [own]
    assert mention in stranger.ids("/v1/search", q="@ada")
    FormerName.objects.update(expires_at=timezone.now())
    Page("/@ada", status=404)
    stranger.get("/v1/users/by/ada", status=404)
