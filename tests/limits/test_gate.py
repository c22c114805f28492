"""Whose large bodies nginx may spool. tests/stack/test_proxy.py has nginx's side."""

import shutil
from types import SimpleNamespace

import pytest
from django.test import RequestFactory

from accounts.auth import tokens
from api.http import gate
from tests.moderation.desk import Desk
from transfer.models import Import

MIB = 2**20


def spool(path, size, token="", *, method="POST", cookies=None):
    request = RequestFactory().generic(method, path, headers={"Authorization": f"Bearer {token}"})
    request.META["CONTENT_LENGTH"] = str(size or "")
    request.COOKIES = {name: cookie.value for name, cookie in (cookies or {}).items()}
    return gate.Gate().get_response(request)["X-Twite-Spool"]


@pytest.mark.parametrize(
    ("size", "expected"),
    [
        (64 * 1024, "none"),
        (4 * MIB, "4m"),
        (4 * MIB + 1, "21m"),
        (None, "201m"),
        (201 * MIB, "none"),
    ],
)
def test_a_body_takes_the_smallest_spool_that_fits(ada, size, expected):
    assert spool("/v1/media", size, ada.token) == expected


def test_the_token_must_allow_the_request(ada):
    assert spool("/v1/media", MIB, tokens.issue(int(ada.id), scopes=["read"])) == "none"
    assert spool("/v1/media", MIB, ada.token, method="DELETE") == "none"


def test_an_archive_is_not_read_while_another_is_imported(ada):
    assert spool("/v1/imports", MIB, ada.token) == "4m"
    Import.objects.create(user_id=ada.id)
    assert spool("/v1/imports", MIB, ada.token) == "none"


def test_the_admin_takes_a_large_form_from_a_moderator_alone(ada):
    cookies = Desk.of_moderator("mona").http.cookies
    assert spool("/admin/reports/", MIB, cookies=cookies) == "4m"
    assert spool("/admin/reports/", 3 * MIB, cookies=cookies) == "none"
    assert spool("/admin/reports/", MIB, ada.token, cookies=Desk(ada).http.cookies) == "none"


def test_a_body_may_not_take_the_last_of_the_disk(ada, monkeypatch):
    usage = SimpleNamespace(total=100 * 2**30, free=gate.RESERVE_BYTES + 2 * MIB)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: usage)
    assert spool("/v1/media", 2 * MIB, ada.token) == "4m"
    assert spool("/v1/media", 2 * MIB + 1, ada.token) == "full"
