"""A real provider, and people who use it with a browser that has no scripts."""

import html
import re
import subprocess
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import httpx
from django.conf import settings

from sso.provider import CALLBACK
from tests import npm
from tests.pages.browsing import Browser, Forms
from twitter.stack.ports import free_port

SECRET = "a secret/with+awkward:characters%"
BUTTON = "Sign in with Acme"


@contextmanager
def running_provider(base_url):
    """Gives its issuer."""
    port, script = free_port(), Path(__file__).with_name("provider.cjs")
    with subprocess.Popen(
        ["node", script, str(port), SECRET, base_url + CALLBACK],
        env=npm.environment("oidc-provider", "9.16.1"),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        text=True,
    ) as process:
        assert "ready\n" in process.stdout
        yield f"http://127.0.0.1:{port}"
        process.terminate()


def link_to(page, text):
    return html.unescape(re.search(rf'href="([^"]*)"[^>]*>{text}', page.text)[1])


class Visitor(Browser):
    """`login` is who they are at the provider."""

    def __init__(self, login, person=None):
        super().__init__(person)
        self.login, self.at_provider, self.logins = login, httpx.Client(), 0

    def authorize(self, url):
        """Do as the provider asks. Returns the path that it sends the browser back to."""
        response = self.at_provider.get(url)
        while True:
            if response.is_redirect and str(response.next_request.url).startswith(
                settings.BASE_URL
            ):
                return (
                    urlsplit(response.headers["Location"])._replace(scheme="", netloc="").geturl()
                )
            if response.is_redirect:
                response = self.at_provider.send(response.next_request)
                continue
            (form,) = Forms(response.raise_for_status().text).all
            fields = dict(form["fields"])
            self.logins += "login" in fields
            response = self.at_provider.post(
                response.url.join(form["action"]),
                data=fields | {"login": self.login, "password": "any"},
            )

    def provider_url(self, page, text=BUTTON):
        return self.get(link_to(page, text))["Location"]

    def go_through(self, page, status=200):
        """Follow the page's link to the provider, and come back."""
        return self.open(self.authorize(self.provider_url(page)), status)

    def go_on(self, page, status=200):
        return self.open(self.authorize(link_to(page, "Go on")), status)

    def sign_in(self, status=200):
        return self.go_through(self.open("/auth/sign_in"), status)

    def join(self, **typed):
        return self.press(self.sign_in(), "Create my account", **typed)

    @property
    def is_signed_in(self):
        return self.get("/settings").status_code == 200
