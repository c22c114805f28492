"""What /v1/docs opens with, and the body that it offers for each operation.

Left to itself, Swagger UI fills in every optional field with a made-up value, and the call fails.
`tests/api/test_examples.py` runs these, and fails for a body that has none.
"""

from datetime import UTC, datetime
from importlib import resources
from typing import Any

from django.conf import settings

from api.http.fields import ID_SCHEMA

START_HERE = "start here"
FIRST_STEPS = {
    "/v1/users": "sign_up",
    "/v1/tokens": "sign_in",
    "/v1/tweets": "post_tweet",
    "/v1/timeline/home": "home_timeline",
}

_ID = ID_SCHEMA["example"]
_PASSWORD = {"password": "a long password"}
_OTP = {"otp": "123456"}
_LATER = f"{datetime.now(UTC).year + 2}-01-31T18:00:00Z"

BODIES: dict[str, dict[str, Any]] = {
    "sign_up": {"username": "ada", "email": "ada@example.org", **_PASSWORD},
    "sign_in": {"username": "ada", **_PASSWORD},
    "post_tweet": {"text": "Hello, world"},
    "edit_tweet": {"text": "Hello again"},
    "vote": {"choices": [0]},
    "schedule_tweet": {"text": "Hello from the past", "scheduled_at": _LATER},
    "edit_scheduled_tweet": {"text": "Hello, future"},
    "edit_media": {"alt_text": "A heron on a weir"},
    "edit_me": {"display_name": "Ada", "bio": "Counts herons."},
    "follow": {"notify": False},
    "mute": {"duration": 3600},
    "write_note": {"note": "Met at the library."},
    "create_list": {"title": "Friends"},
    "edit_list": {"title": "Close friends"},
    "create_filter": {"title": "Spoilers", "keywords": [{"keyword": "finale"}]},
    "edit_filter": {"action": "hide"},
    "read_notifications": {},
    "start_export": {},
    "report": {"tweet_id": _ID, "reason": "spam"},
    "appeal": {"action_id": _ID, "text": "This was a quotation."},
    "request_password_reset": {"email": "ada@example.org"},
    "change_email": {"email": "ada@example.com", **_PASSWORD},
    "correct_address": {"username": "ada", "email": "ada@example.com", **_PASSWORD},
    "change_password": {**_PASSWORD, "new_password": "a longer password"},
    "enrol_otp": _PASSWORD,
    "confirm_otp": _OTP,
    "renew_recovery_codes": _PASSWORD | _OTP,
    "disable_otp": _PASSWORD | _OTP,
    "delete_me": _PASSWORD,
    "server_put_user": {"username": "grace", "display_name": "Grace"},
    "server_issue_token": {"expires_in": 3600},
    "server_follow": {"pairs": [["42", "7"]]},
    "server_act": {"kind": "warn", "user_id": _ID, "reason": "Please keep it civil."},
    "server_undo": {"reason": "That was a mistake."},
    "server_add_webhook": {"url": "https://app.example/hooks/twite", "types": ["tweet.created"]},
}
# Swagger UI sends every field of a multipart form, so each needs a value that does no harm.
FORMS: dict[str, dict[str, Any]] = {
    "upload_media": {"alt_text": "A heron on a weir"},
    "start_import": {
        "dry_run": True,
        "since": "2006-03-21",
        "until": _LATER[:10],
        "list": "",
        "match_names": False,
    },
}
# For those that are required.
PARAMETERS = {"q": "hello", "username": "ada", "tag": "herons", "external_id": "42", "ids": [_ID]}


def add_to(document: dict[str, Any]) -> None:
    introduction = resources.files(__package__).joinpath("introduction.md").read_text()
    document["info"]["description"] = introduction.replace("{BASE_URL}", settings.BASE_URL)
    document["tags"] = [{"name": START_HERE}]
    document["paths"] = {path: document["paths"][path] for path in FIRST_STEPS} | document["paths"]
    document["tags"] += [{"name": name} for name in sorted(_tags_in(document))]
    for operations in document["paths"].values():
        for described in operations.values():
            name = described["operationId"]
            if name in FIRST_STEPS.values():  # Generated clients go by the first tag.
                described["tags"] = [*described["tags"], START_HERE]
            if name in BODIES:
                described["requestBody"]["content"]["application/json"]["example"] = BODIES[name]
            if name in FORMS:
                form = described["requestBody"]["content"]["multipart/form-data"]["schema"]
                fields = document["components"]["schemas"][form["$ref"].rpartition("/")[2]]
                for field, value in FORMS[name].items():
                    fields["properties"][field]["example"] = value
            for parameter in described.get("parameters", ()):
                if parameter.get("required") and parameter["name"] in PARAMETERS:
                    parameter["example"] = PARAMETERS[parameter["name"]]


def _tags_in(document: dict[str, Any]) -> set[str]:
    return {
        tag for path in document["paths"].values() for op in path.values() for tag in op["tags"]
    }
