"""Every form is covered by `core.once`, and those outside the members' pages are sent twice."""

import re
from pathlib import Path

import pytest
from django.template.loader import get_template
from django.urls import URLResolver, get_resolver
from django_otp.oath import totp
from django_otp.plugins.otp_totp.models import TOTPDevice

from accounts.models import AuthorizationCode, Invite, Letter, User
from moderation.models import Action, Appeal, AuditEntry
from tests.accounts.conftest import dee, smtp
from tests.accounts.members import NEW_PASSWORD, PASSWORD, sign_up
from tests.moderation.conftest import mod
from tests.moderation.desk import words_of
from tests.oauth.flow import App, query_of
from tests.pages.browsing import Browser, Forms
from tests.races.together import together

__all__ = ["dee", "mod", "smtp"]

ROOT = Path(__file__).parents[2]
PROOF = {"username": "dee", "password": PASSWORD}
NEVER_EXEMPT = ("admin/", "auth/", "oauth/", "settings/", "notices", "confirm-", "reset-")
# These send the browser to the identity provider, or unlink it, which can be done twice.
TO_THE_PROVIDER = {"auth/oidc", "settings/oidc"}

_FORM = re.compile(r"<form\b[^>]*(?:method=.?post|hx-post)[^>]*>.*?</form>", re.S | re.I)
_INCLUDE = re.compile(r"""{% include ["']([^"']+)["']""")


def has_token(source):
    included = (get_template(name).template.source for name in _INCLUDE.findall(source))
    return "{% csrf_token %}" in source or any(map(has_token, included))


def uncovered(source):
    return [form[:80] for form in _FORM.findall(source) if not has_token(form)]


def exempt_routes(patterns, prefix=""):
    for each in patterns:
        if isinstance(each, URLResolver):
            yield from exempt_routes(each.url_patterns, f"{prefix}{each.pattern}")
        elif getattr(each.callback, "is_repeatable", False) and not hasattr(each.callback, "cls"):
            yield f"{prefix}{each.pattern}"


def test_every_form_carries_the_token_that_tells_a_repeat():
    sources = {path: path.read_text() for path in ROOT.glob("[!.]*/templates/**/*.html")}
    assert sum(len(_FORM.findall(source)) for source in sources.values()) > 20
    assert uncovered('<form action="/x"\n method="post"><button>Go</button></form>')
    assert {path: found for path, source in sources.items() if (found := uncovered(source))} == {}


def test_no_form_of_the_admin_or_of_an_account_is_exempt():
    exempt = list(exempt_routes(get_resolver().url_patterns))
    assert "t/<str:short_id>/react" in exempt
    assert {route for route in exempt if route.startswith(NEVER_EXEMPT)} == TO_THE_PROVIDER


def twice(browser, page, button, **typed):
    """A double click, and then a reload with the cookies that it left. Returns the last answer."""
    return send_twice(browser, browser.filled(page, button, **typed))


def send_twice(browser, form):
    twin = browser.twin()
    answers = together([lambda: browser.post(*form), lambda: twin.post(*form)])
    answers.append(browser.post(*form))
    assert answers[0].status_code < 400, answers[0].text
    assert len({(a.status_code, a.get("Location"), words_of(a)) for a in answers}) == 1
    return answers[-1]


@pytest.fixture
def desk(mod):
    browser = Browser()
    browser.cookies.update(mod.http.cookies)
    return browser


def twice_in_admin(desk, path, **typed):
    """Its buttons are inputs, and its form is the page's last."""
    page = desk.open(f"/admin/{path}") if isinstance(path, str) else path
    fields = dict(Forms(page.text).all[-1]["fields"]) | typed
    return send_twice(desk, (page.wsgi_request.get_full_path(), fields))


def test_a_decision_on_a_page_and_in_bulk(desk, mod, ada, bob):
    twice_in_admin(desk, f"accounts/{ada.id}/", action="suspend", reason="Spam.")
    token = dict(Forms(desk.open("/admin/accounts/").text).all[-1]["fields"])["csrfmiddlewaretoken"]
    ticked = {"action": "warn", "_selected_action": bob.id, "index": 0}
    asking = desk.post("/admin/accounts/", {"csrfmiddlewaretoken": token, **ticked})
    twice_in_admin(desk, asking, reason="Rude.")
    suspension, _ = Action.objects.order_by("id")
    appeal = ada.post("/v1/appeals", {"action_id": str(suspension.id), "text": "Not me."})
    twice_in_admin(desk, f"appeals/{appeal['id']}/", action="grant", reason="Sorry.")
    assert "already" not in words_of(desk.open("/admin/appeals/"))
    ada.get("/v1/timeline/home")


def test_an_invite_and_a_blocked_term(desk):
    assert "Copy this code" in twice_in_admin(desk, "invites/add/").text
    twice_in_admin(desk, "block-lists/add/", terms="zebra")
    assert "Added 0" not in words_of(desk.open("/admin/block-lists/"))
    assert Invite.objects.count() == 1


def test_the_admins_sign_in_two_factor_and_sign_out(mod):
    desk = Browser()
    twice_in_admin(desk, "login/", username="mona", password=PASSWORD)
    scanning = twice_in_admin(desk, "two-factor/", password=PASSWORD)
    code = f"{totp(TOTPDevice.objects.get().bin_key):06}"
    assert "recovery codes" in twice_in_admin(desk, scanning, otp=code).text
    assert AuditEntry.objects.filter(verb__startswith="Turn on").count() == 1
    twice(desk, desk.open("/admin/"), "Sign out")


def test_signing_up_correcting_the_address_and_confirming_it(smtp):
    browser, typed = Browser(), {**PROOF, "email": "dee@exmaple.org"}
    assert "Check your" in twice(browser, browser.open("/auth/sign_up"), "Create", **typed).text
    smtp.link()
    twice(browser, browser.open("/auth/setup"), "Send", **PROOF, email="dee@example.org")
    assert "is confirmed" in twice(browser, browser.open(smtp.link()), "Confirm").text
    assert User.objects.get().email == "dee@example.org"


@pytest.mark.parametrize("keeps_cookies", [True, False])
def test_asking_for_a_reset_and_resetting(dee, smtp, keeps_cookies):
    browser = Browser()
    twice(browser, browser.open("/reset-password"), "Send", email="dee@example.org")
    page = browser.open(smtp.link())
    if not keeps_cookies:
        browser.cookies.clear()
    assert "is changed" in twice(browser, page, "Change it", password=NEW_PASSWORD).text
    assert Letter.objects.count() == 1


def test_an_appeal_whose_reload_shows_the_answer(mod, dee):
    mod.on_account(dee, "suspend", lasts="for good")
    browser = Browser()
    page = twice(browser, browser.open("/notices"), "Sign in", **PROOF)
    form = browser.filled(page, "Appeal", text="Not me.")
    assert "Your appeal is pending" in send_twice(browser, form).text
    mod.submit(f"appeals/{Appeal.objects.get().id}/", action="deny", reason="It was.")
    assert "Your appeal is denied" in browser.post(*form).text


def test_consent_whose_repeat_never_costs_the_app_its_token(dee):
    app, browser = App(), Browser()
    code = f"{totp(TOTPDevice.objects.create(user_id=dee.id).bin_key):06}"
    second = browser.press(browser.open(app.url()), "Sign in and allow", **PROOF)
    form = browser.filled(second, "Verify", otp=code)
    app.exchange(query_of(send_twice(browser, form)["Location"])["code"])
    assert "allowed this already" in browser.post(*form).text
    assert AuthorizationCode.objects.count() == 1


def test_a_members_sign_in_new_password_and_deletion(servers):
    sign_up("dee")
    browser = Browser()
    twice(browser, browser.open("/auth/sign_in"), "Sign in", **PROOF)
    page = browser.open("/settings/password")
    twice(browser, page, "Change", password=PASSWORD, new_password=NEW_PASSWORD)
    twice(browser, browser.open("/settings/delete"), "Delete", password=NEW_PASSWORD, is_sure="on")
    assert User.objects.get().state == "deleted"
