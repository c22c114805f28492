"""Responses, and errors in the form `{"error": …}`."""

from typing import Any

import msgspec
from django.http import HttpRequest, HttpResponse

from api.http import problems, responses
from core.errors import Code, Problem, invalid

_TAKEN = (Code.USERNAME_TAKEN, Code.EMAIL_TAKEN)
_UNPROCESSABLE = (Code.INVALID_INPUT, Code.INVALID_ID, Code.SELF_TARGET, *_TAKEN)
# The services name fields as /v1 does.
_FIELD_NAMES = {
    "alt_text": "description",
    "avatar_id": "avatar",
    "bio": "note",
    "content_warning": "spoiler_text",
    "default_language": "source[language]",
    "fields": "fields_attributes",
    "contexts": "context",
    "members": "account_ids",
    "action": "filter_action",
    "header_id": "header",
    "pinned_tweet_id": "id",
    "quote_of": "quoted_status_id",
    "reply_to": "in_reply_to_id",
    "text": "status",
}


def json(body: object, status: int = 200) -> HttpResponse:
    return responses.json(body, status, "application/json; charset=utf-8")


def error(problem: Problem) -> HttpResponse:
    body: dict[str, Any] = {"error": problem.detail}
    if problem.errors:
        named = {_FIELD_NAMES.get(name, name): found for name, found in problem.errors.items()}
        kind = "ERR_TAKEN" if problem.code in _TAKEN else "ERR_INVALID"
        body["error"] = " ".join(f"{name}: {' '.join(found)}" for name, found in named.items())
        body["details"] = {
            name: [{"error": kind, "description": reason} for reason in found]
            for name, found in named.items()
        }
    return json(body, 422 if problem.code in _UNPROCESSABLE else problem.code.status)


def lacking(field: str, feature: str) -> Problem:
    """For a write that asks for more than Twite can do."""
    return invalid(field, f"This server has no {feature}.")


def server_error(request: HttpRequest) -> HttpResponse:
    """Django's `handler500`, in the format of whichever API was called."""
    response = problems.server_error(request)
    if request.path_info.startswith("/api/"):
        return json({"error": msgspec.json.decode(response.content)["detail"]}, 500)
    return response
