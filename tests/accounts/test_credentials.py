from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from accounts import users
from accounts.models import FormerName, MailedLink
from tests.accounts.members import NEW_PASSWORD, PASSWORD, member, sign_in, sign_up
from tests.client import Client

CHANGE = {"password": PASSWORD, "new_password": NEW_PASSWORD}


def ask_for_reset(email="dee@example.org"):
    return Client().post("/v1/password-resets", {"email": email}, status=202)


def change_email(person, email, **options):
    return person.post("/v1/users/me/email", {"password": PASSWORD, "email": email}, **options)


def test_a_new_password_revokes_the_other_tokens_and_tells_the_owner(dee, smtp):
    phone = Client(sign_in("dee")["token"])
    phone.get("/v1/users/me")
    dee.post("/v1/users/me/password", CHANGE, status=204)
    phone.get("/v1/users/me", status=401)
    dee.get("/v1/users/me")
    sign_in("dee", status=401)
    sign_in("dee", NEW_PASSWORD)
    assert ["was changed" in message["Subject"] for message in smtp.collect()] == [True]


@pytest.mark.parametrize(
    ("method", "path"),
    [
        ("post", "/password"),
        ("post", "/email"),
        ("post", "/otp"),
        ("delete", "/otp"),
        ("delete", ""),
    ],
)
def test_a_token_alone_cannot_take_or_end_an_account(dee, ada, method, path):
    body = CHANGE | {"password": "a guess", "email": "thief@example.org", "otp": "123456"}
    for person in (dee, ada):  # Ada has no password at all.
        problem = person.call(method, f"/v1/users/me{path}", body, status=403)
        assert problem["code"] == "wrong_password"


def test_a_weak_new_password_is_refused(dee):
    problem = dee.post("/v1/users/me/password", CHANGE | {"new_password": "12345678"}, status=400)
    assert list(problem["errors"]) == ["new_password"]


def test_a_reset_link_works_once_and_revokes_every_token(dee, smtp, browser):
    dee.get("/v1/users/me")
    ask_for_reset("DEE@example.org")
    earlier = smtp.link()
    assert browser.post("/reset-password", {"email": "dee@example.org"}).status_code == 200
    link = smtp.link()
    assert link.partition("=")[2] not in str(list(MailedLink.objects.values()))
    assert browser.get(link)["Referrer-Policy"] == "no-referrer"
    weak = browser.post(link, {"password": "password"})
    assert (weak.status_code, b"too common" in weak.content) == (400, True)
    assert browser.post(link, {"password": NEW_PASSWORD}).status_code == 200
    dee.get("/v1/users/me", status=401)
    for used in (link, earlier):
        assert browser.post(used, {"password": PASSWORD}).status_code == 400
    sign_in("dee", NEW_PASSWORD)


def test_a_link_expires_and_serves_only_its_own_purpose(dee, smtp, browser):
    ask_for_reset()
    link = smtp.link()
    assert browser.post(link.replace("reset-password", "confirm-email")).status_code == 400
    assert MailedLink.objects.get().expires_at <= timezone.now() + timedelta(hours=1)
    MailedLink.objects.update(expires_at=timezone.now())
    assert browser.post(link, {"password": NEW_PASSWORD}).status_code == 400


@pytest.mark.parametrize("path", ["/reset-password", "/confirm-email"])
@pytest.mark.parametrize("query", ["key=", "key=%00", "key=%ff%ed%a0%80", "key=<script>"])
def test_a_mangled_link_gets_a_page_that_says_so(browser, path, query):
    response = browser.get(f"{path}?{query}")
    assert (response.status_code, b"This link has expired" in response.content) == (400, True)


def test_what_is_typed_into_a_page_stays_text(browser):
    response = browser.post("/reset-password", {"email": '"><script>'})
    assert (response.status_code, b"<script>" in response.content) == (400, False)


def test_asking_for_a_reset_tells_nothing_about_who_has_an_account(dee, smtp):
    seen = []
    for email in ("dee@example.org", "nobody@example.org"):
        with CaptureQueriesContext(connection) as queries:
            seen.append((ask_for_reset(email), len(queries)))
        assert not [query for query in queries if "accounts_user" in query["sql"]]
    assert seen[0] == seen[1]
    assert [message["To"] for message in smtp.collect()] == ["dee@example.org"]


def test_a_new_address_counts_once_confirmed_and_voids_links_to_the_old(dee, smtp, browser):
    ask_for_reset()
    reset = smtp.link()
    account = change_email(dee, "new@example.org")
    assert (account["email"], account["unconfirmed_email"]) == (
        "dee@example.org",
        "new@example.org",
    )
    assert browser.post(smtp.link()).status_code == 200
    account = dee.get("/v1/users/me/account")
    assert (account["email"], account["unconfirmed_email"]) == ("new@example.org", None)
    assert [message["To"] for message in smtp.collect()] == ["dee@example.org"]
    assert browser.get(reset).status_code == 400


def test_a_link_confirms_only_the_address_that_it_went_to(dee, smtp, browser):
    change_email(dee, "mine@example.org")
    link = smtp.link()
    change_email(dee, "theirs@example.org")
    assert browser.post(link).status_code == 400


def test_a_new_password_cancels_a_change_of_address(dee, smtp, browser):
    change_email(dee, "thief@example.org")
    link = smtp.link()
    dee.post("/v1/users/me/password", CHANGE)
    assert browser.post(link).status_code == 400


def test_without_a_mail_server_an_address_changes_at_once(dee):
    member("eve")
    assert change_email(dee, "eve@example.org", status=409)["code"] == "email_taken"
    assert change_email(dee, "new@example.org")["email"] == "new@example.org"


def test_a_new_name_shows_at_once_and_ends_the_badge(ada, stranger):
    users.update(int(ada.id), verified=True)
    tweet = ada.tweet()
    assert ada.edit(username="Ada")["verified"]
    assert not ada.edit(username="lovelace")["verified"]
    assert stranger.get(f"/v1/tweets/{tweet}")["author"]["username"] == "lovelace"
    assert stranger.get("/v1/users/by/ada")["username"] == "lovelace"


def test_a_freed_name_is_held_for_its_last_owner(ada, bob):
    ada.edit(username="lovelace")
    for name in ("ADA", "lovelace", "support"):
        bob.patch("/v1/users/me", {"username": name, "bio": "lost"}, status=409)
        sign_up(name, status=409)
    assert bob.get("/v1/users/me")["bio"] == ""
    ada.edit(username="ada")
    FormerName.objects.update(expires_at=timezone.now())
    assert bob.edit(username="lovelace")["username"] == "lovelace"


def test_names_cannot_be_hoarded_by_renaming(ada):
    for number in range(5):
        ada.edit(username=f"ada{number}")
    assert ada.patch("/v1/users/me", {"username": "more"}, status=403)["code"] == "rename_limit"
    assert ada.edit(username="ada")["username"] == "ada"
