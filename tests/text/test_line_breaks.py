"""A line break is one character in every text field, however it is sent."""

import importlib
import pkgutil

import pytest
from django import forms

import moderation.admin
import pages
from accounts.models import MAX_BIO, User
from accounts.preferences.filters import MAX_KEYWORD
from accounts.preferences.notes import MAX_NOTE
from accounts.preferences.writing import MAX_TITLE
from attachments.limits import MAX_ALT_TEXT
from core.forms import Text
from moderation.models import MAX_COMMENT
from tests.accounts.members import sign_up
from tests.mastodon.conftest import person
from tests.transfer.archives import picture, send_file

__all__ = ["person"]


def full(length, line_break="\n"):
    return f"a{line_break}{'b' * (length - 2)}"


@pytest.mark.parametrize("line_break", ["\r\n", "\r"])
def test_on_v1(ada, bob, line_break):
    def check(method, path, field, length, **more):
        ada.call(method, path, {field: full(length + 1, line_break), **more}, status=400)
        return ada.call(method, path, {field: full(length, line_break), **more})

    tweet = check("post", "/v1/tweets", "text", 280)
    assert tweet["text"] == full(280)
    edited = check("patch", f"/v1/tweets/{tweet['id']}", "content_warning", 100)
    assert edited["content_warning"] == full(100)
    check("post", "/v1/scheduled-tweets", "text", 280, scheduled_at="2030-01-01T00:00:00Z")
    assert check("patch", "/v1/users/me", "bio", MAX_BIO)["bio"] == full(MAX_BIO)
    check("post", "/v1/reports", "comment", MAX_COMMENT, user_id=bob.id, reason="spam")
    check("post", "/v1/lists", "title", MAX_TITLE)
    upload = send_file(ada, "/v1/media", picture(), 201, alt_text=full(MAX_ALT_TEXT, line_break))
    assert upload["alt_text"] == full(MAX_ALT_TEXT)


def test_entities_are_placed_in_the_stored_text(ada):
    tweet = ada.post("/v1/tweets", {"text": "a\r\n\r\n#tea"})
    (tag,) = tweet["entities"]["hashtags"]
    assert tweet["text"][tag["start"] : tag["end"]] == "#tea"


@pytest.mark.parametrize("encoding", ["json", "form", "multipart"])
def test_on_mastodons_api(ada, bob, encoding):
    def check(method, path, field, length, **more):
        for extra, status in ((1, 422), (0, 200)):
            body = {field: full(length + extra, "\r\n"), **more}
            answer = ada.app.call(method, path, body, encoding=encoding, status=status)
        return answer

    check("post", "statuses", "status", 280)
    check("patch", "accounts/update_credentials", "note", MAX_BIO)
    assert check("post", f"accounts/{bob.id}/note", "comment", MAX_NOTE)["note"] == full(MAX_NOTE)
    check("post", "reports", "comment", MAX_COMMENT, account_id=bob.id)
    check("post", "filters", "phrase", MAX_KEYWORD, context=["home"])
    check("put", f"media/{ada.app.upload(picture())['id']}", "description", MAX_ALT_TEXT)


def test_a_password_stays_as_it_was_typed(servers):
    sign_up("ann", password="correct\r\nhorse")
    assert User.objects.get().check_password("correct\r\nhorse")


def test_every_textarea_of_a_form_counts_a_line_break_once():
    for package in (pages, moderation.admin):
        for module in pkgutil.walk_packages(package.__path__, f"{package.__name__}."):
            importlib.import_module(module.name)
    found, textareas = [forms.Form], {}
    for form in found:
        found += form.__subclasses__()
        for name, field in form.base_fields.items():
            if isinstance(field.widget, forms.Textarea) and not form.__module__.startswith(
                "django"
            ):
                textareas[f"{form.__module__}.{form.__name__}.{name}"] = field
    assert textareas
    assert [name for name, field in textareas.items() if not isinstance(field, Text)] == []
    assert Text(max_length=3).clean("a\r\nb") == "a\nb"
