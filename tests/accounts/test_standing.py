import re
from datetime import timedelta

import pytest
from django.utils import timezone

from accounts import standing, users
from accounts.models import User
from api.v1.urls import ROUTES
from core.errors import Problem
from core.times import rfc3339
from tests.accounts.members import PASSWORD, sign_in
from tests.client import Client

OPEN_WHILE_SUSPENDED = {
    ("GET", "users/me/account"),
    ("GET", "notices"),
    ("GET", "site"),
    ("POST", "appeals"),
    ("DELETE", "users/me"),
    ("DELETE", "tokens/current"),
    ("GET", "exports"),
    ("POST", "exports"),
    ("GET", "exports/<id:export_id>"),
    ("DELETE", "exports/<id:export_id>"),
    ("GET", "exports/<id:export_id>/download"),
}


def test_a_suspension_and_its_end_hold_on_the_next_request(ada, bob):
    bob.follow(ada)
    tweet = ada.tweet()
    assert bob.home() == [tweet]
    standing.suspend(int(ada.id))
    assert bob.home() == []
    bob.get(f"/v1/users/{ada.id}", status=404)
    standing.reinstate(int(ada.id))
    assert bob.home() == ada.home() == [tweet]


def test_a_suspended_token_is_refused_on_every_other_route(ada):
    ada.get("/v1/users/me")
    standing.suspend(int(ada.id))
    for route, view in ROUTES.items():
        for method in ("GET", "POST", "PATCH", "DELETE"):
            is_open = (method, route) in OPEN_WHILE_SUSPENDED or method in view.by_password
            if hasattr(view, method.lower()) and not is_open:
                problem = ada.call(method, f"/v1/{re.sub('<.*?>', '1', route)}", status=403)
                assert problem["code"] == "account_suspended"


def test_a_suspended_person_can_sign_in_read_the_notice_and_leave(dee):
    until = timezone.now() + timedelta(days=1)
    standing.suspend(int(dee.id), until=until)
    phone = Client(sign_in("dee")["token"])
    account = phone.get("/v1/users/me/account")
    assert (account["state"], account["suspended_until"]) == ("suspended", rfc3339(until))
    phone.delete("/v1/tokens/current")
    dee.delete("/v1/users/me", {"password": PASSWORD})
    with pytest.raises(Problem, match="no such account"):
        standing.reinstate(int(dee.id))


def test_only_a_suspension_whose_time_is_up_ends_by_itself(ada, bob, cy):
    for person in (ada, bob, cy):
        standing.suspend(int(person.id), until=timezone.now() + timedelta(days=1))
        person.get("/v1/users/me", status=403)
    standing.suspend(int(cy.id))
    User.objects.filter(id=ada.id).update(suspended_until=timezone.now())
    standing.end_suspensions()
    assert [p.send("get", "/v1/users/me").status_code for p in (ada, bob, cy)] == [200, 403, 403]
    assert cy.get("/v1/users/me/account")["suspended_until"] is None


def test_a_limited_account_must_ask_to_follow_and_keeps_the_follows_it_has(ada, bob, cy):
    ada.follow(cy)
    users.update(int(ada.id), limited=True)
    asked = ada.follow(bob)
    assert (asked["following"], asked["requested"]) == (False, True)
    assert ada.follow(cy)["following"]
    assert cy.follow(ada)["following"]
    assert bob.post(f"/v1/follow-requests/{ada.id}/accept")["followed_by"]
