"""An app and a browser, going through OAuth as real ones do."""

import re
from html import unescape
from urllib.parse import parse_qsl, urlencode, urlsplit

import django.test

from tests.accounts.members import PASSWORD
from tests.client import Client

OOB = "urn:ietf:wg:oauth:2.0:oob"
CALLBACK = "https://app.example/back"


def post(path, body, *, status=200, **options):
    response = django.test.Client(enforce_csrf_checks=True).post(
        path, body, "application/json", **options
    )
    assert response.status_code == status, response.content
    return response.json()


def register(*, status=200, **fields):
    body = {"client_name": "Finch", "redirect_uris": CALLBACK, "scopes": "read write", **fields}
    return post("/api/v1/apps", body, status=status)


def query_of(url):
    return dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))


class Browser(django.test.Client):
    def __init__(self, **defaults):
        super().__init__(enforce_csrf_checks=True, **defaults)

    def submit(self, page, **typed):
        """Post a page's form, with its hidden fields."""
        hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', page.text)
        fields = {name: unescape(value) for name, value in hidden}
        return self.post(page.wsgi_request.get_full_path(), fields | typed)


class App:
    def __init__(self, **fields):
        self.registered = register(**fields)
        self.keys = {name: self.registered[name] for name in ("client_id", "client_secret")}
        self.redirect_uri = self.registered["redirect_uris"][0]
        self.browser = Browser()

    def url(self, **query):
        usual = {
            "response_type": "code",
            "client_id": self.keys["client_id"],
            "redirect_uri": self.redirect_uri,
            "scope": " ".join(self.registered["scopes"]),
        }
        return "/oauth/authorize?" + urlencode(
            {name: value for name, value in (usual | query).items() if value is not None}
        )

    def open(self, **query):
        return self.browser.get(self.url(**query))

    def allow(self, username="dee", password=PASSWORD, **query):
        return self.browser.submit(self.open(**query), username=username, password=password)

    def code(self, **query):
        return query_of(self.allow(**query)["Location"])["code"]

    def token(self, *, status=200, **fields):
        return post("/oauth/token", self.keys | fields, status=status)

    def exchange(self, code, **fields):
        usual = {"grant_type": "authorization_code", "redirect_uri": self.redirect_uri}
        return self.token(code=code, **(usual | fields))

    def signed_in(self, **query):
        return Client(self.exchange(self.code(**query))["access_token"])

    def as_itself(self, **fields):
        return Client(self.token(grant_type="client_credentials", **fields)["access_token"])
