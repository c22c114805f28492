"""Every route and method, as five kinds of caller. A new one needs a row in tests/api/routes/."""

import importlib
import pkgutil
import re

import django.test
import pytest
from django.test.client import BOUNDARY, MULTIPART_CONTENT, encode_multipart
from django.urls import URLResolver, get_resolver, resolve

from accounts.models import User
from api.http.middleware import API_PREFIXES
from tests.accounts.members import member
from tests.api import routes
from tests.api.world import SAID, World
from tests.client import Client
from tests.media.conftest import stored
from tests.pages.browsing import give_cookie

__all__ = ["stored"]

METHODS = {"GET", "POST", "PUT", "PATCH", "DELETE"}
ROWS = [
    row
    for module in pkgutil.iter_modules(routes.__path__)
    for row in importlib.import_module(f"{routes.__name__}.{module.name}").ROWS
]


def every_route(patterns, prefix=""):
    for each in patterns:
        route = prefix + str(each.pattern).removeprefix("^" if prefix else "")
        if isinstance(each, URLResolver):
            yield from every_route(each.url_patterns, route)
        else:
            yield route


def path_of(row, world):
    path = (row.path or re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", f"/{row.route}")).format_map(world)
    assert resolve(path.partition("?")[0]).route == row.route
    return path


def body_of(row, world, caller):
    if callable(row.body):
        return row.body(world, caller)
    return row.body and {
        name: value.format_map(world) if isinstance(value, str) else value
        for name, value in row.body.items()
    }


def client_of(row, world, caller):
    if row.by_cookie and caller not in ("stranger", "suspended"):
        browser = Client()
        give_cookie(browser.http, world[caller])
        return browser
    if not row.by_session or caller == "stranger":
        return world[caller]
    if caller == "owner":
        User.objects.filter(id=world.user_id).update(is_staff=True, is_superuser=True)
    browser = Client()
    browser.http.force_login(User.objects.get(id=world[caller].id))
    return browser


def send(row, world, caller):
    method = "GET" if row.method == "ANY" else row.method
    path, body, headers = path_of(row, world), body_of(row, world, caller), {}
    if row.as_form and method != "GET":
        body, headers = encode_multipart(BOUNDARY, body or {}), {"Content-Type": MULTIPART_CONTENT}
    return client_of(row, world, caller).send(method, path, body, headers=headers)


def test_the_table_lists_every_route_and_no_other():
    assert {row.route for row in ROWS} == set(every_route(get_resolver().url_patterns))


def test_no_route_takes_a_method_that_the_table_lacks(servers):
    world, taken = World(), []
    owner = django.test.Client(headers={"Authorization": f"Bearer {world.owner.token}"})
    for route, row in {row.route: row for row in ROWS}.items():
        listed = {each.method for each in ROWS if each.route == route}
        for method in () if "ANY" in listed else METHODS - listed:
            if owner.generic(method, path_of(row, world)).status_code != 405:
                taken.append(f"{method} /{route}")
    assert taken == []


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.call)
def test_each_caller_gets_what_it_should(row, servers):
    world = World()
    answers = {caller: send(row, world, caller) for caller in routes.CALLERS}
    statuses = {caller: answer.status_code for caller, answer in answers.items()}
    assert statuses == dict(zip(routes.CALLERS, row.statuses, strict=True))
    for caller in routes.CALLERS[:-1]:
        said = b"".join(answers[caller])
        assert b"owner@example.org" not in said
        if caller in ("blocked", "suspended") and f"/{row.route}".startswith(API_PREFIXES):
            assert SAID.encode() not in said


@pytest.mark.parametrize(
    ("audience", "shown_to"),
    [
        ("public", {"stranger", "outsider", "follower", "other"}),
        ("unlisted", {"stranger", "outsider", "follower", "other"}),
        ("followers", {"follower", "other"}),
        ("mentioned", {"other"}),
    ],
)
def test_no_route_shows_a_tweet_outside_its_audience(audience, shown_to, servers):
    """Every read, and every write that names the tweet. It mentions `other`."""
    world = World(audience)
    world.outsider, world.follower = member("outsider"), member("follower")
    world.follower.follow(world.owner)
    rows = [row for row in ROWS if row.method == "GET" or "tweet_id" in f"{row.route}{row.body}"]
    found = {
        caller
        for row in rows
        for caller in ("stranger", "outsider", "follower", "other")
        if f"{SAID} ".encode() in b"".join(send(row, world, caller))
    }
    assert found == shown_to
