"""The real redirects, cookies and security headers: Chromium, a stack and a provider."""

import subprocess
from urllib.parse import urlencode

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright

from accounts.oauth.redirects import OUT_OF_BAND
from tests.accounts.members import PASSWORD
from tests.moderation.test_in_a_browser import CHROMIUM, FLAGS
from tests.sso.people import BUTTON, SECRET, running_provider
from tests.stack.harness import TWITE, Stack
from tests.stack.throwaway import neutral_environment
from twitter.stack.ports import free_port


def at_the_provider(page, login):
    page.locator("[name=login]").fill(login)
    page.locator("[name=password]").fill("any")
    page.get_by_role("button", name="Sign-in").click()


@pytest.mark.skipif(not CHROMIUM, reason="needs `chromium` on PATH")
def test_joining_from_an_apps_pop_up_and_linking(tmp_path):
    port = free_port()
    url = f"http://localhost:{port}"  # Another site than the provider's, as cookies go.
    with running_provider(url) as issuer, sync_playwright() as playwright:
        settings = {"ISSUER": issuer, "CLIENT_ID": "twite", "CLIENT_SECRET": SECRET, "NAME": "Acme"}
        env = {f"TWITE_OIDC_{name}": value for name, value in settings.items()}
        with Stack(port=port, env=env | {"TWITE_BASE_URL": url}) as stack:
            browser = playwright.chromium.launch(executable_path=CHROMIUM, args=FLAGS)
            phone = {"viewport": {"width": 390, "height": 800}, "base_url": url}
            join_from_an_app(browser.new_context(**phone).new_page(), stack, tmp_path)
            link(browser.new_context(**phone).new_page(), stack, tmp_path)
            assert f"provider {issuer} answers" in stack.twite("doctor", check=False).stdout


def join_from_an_app(opener, stack, folder):
    registration = {"client_name": "Finch", "redirect_uris": OUT_OF_BAND}
    app = httpx.post(f"{stack.url}/api/v1/apps", json=registration).json()
    query = urlencode({"client_id": app["client_id"], "response_type": "code"})
    opener.goto(f"/oauth/authorize?{query}")
    with opener.expect_popup() as opened:
        opener.evaluate("window.open(location.href)")
    page = opened.value
    page.screenshot(path=folder / "consent.png")
    page.get_by_role("link", name=BUTTON).click()
    at_the_provider(page, "grace")
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_label("Username")).to_have_value("grace")
    page.reload()
    page.screenshot(path=folder / "join.png")
    page.get_by_role("button", name="Create my account").dblclick()
    expect(page.get_by_text("@grace").first).to_be_visible()
    page.screenshot(path=folder / "allow.png")
    page.get_by_role("button", name="Sign in and allow").click()
    expect(page.locator("main")).to_contain_text("code")
    assert page.evaluate("window.opener !== null")
    page.goto("/settings/delete")
    page.screenshot(path=folder / "sign_in.png")
    page.get_by_role("link", name=BUTTON).click()
    expect(page).to_have_url("/settings/delete")
    page.screenshot(path=folder / "confirm.png")
    page.get_by_role("link", name=BUTTON).click()
    at_the_provider(page, "grace")
    expect(page.get_by_text("Confirmed through Acme")).to_be_visible()


def link(page, stack, folder):
    account = {"username": "ada", "email": "ada@example.org", "password": PASSWORD}
    httpx.post(f"{stack.url}/v1/users", json=account).raise_for_status()
    page.goto("/settings/oidc")
    page.get_by_label("Username").fill("ada")
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_label("Your password").fill(PASSWORD)
    page.get_by_role("button", name="Link my account").click()
    at_the_provider(page, "ada")
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("button", name="Unlink")).to_be_visible()
    page.screenshot(path=folder / "linked.png")


@pytest.mark.parametrize(
    ("env", "named"),
    [
        ({"TWITE_OIDC_ISSUER": "https://id.example"}, "TWITE_OIDC_CLIENT_ID"),
        ({"TWITE_OIDC_CLIENT_ID": "twite"}, "TWITE_OIDC_ISSUER"),
        ({"TWITE_OIDC_ISSUER": "http://id.example", "TWITE_OIDC_CLIENT_ID": "twite"}, "https://"),
    ],
)
def test_half_a_set_up_stops_twite_with_the_cause(env, named):
    done = subprocess.run([*TWITE, "id"], env=neutral_environment() | env, capture_output=True)
    assert (done.returncode != 0, named.encode() in done.stderr) == (True, True)
