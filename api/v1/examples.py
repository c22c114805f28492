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
FIRST_STEPS = ("sign_up", "sign_in", "post_tweet", "home_timeline")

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
# For those that are required.
PARAMETERS = {"q": "hello", "username": "ada", "tag": "herons", "external_id": "42"}


def add_to(document: dict[str, Any]) -> None:
    introduction = resources.files(__package__).joinpath("introduction.md").read_text()
    document["info"]["description"] = introduction.replace("{BASE_URL}", settings.BASE_URL)
    document["tags"] = [{"name": START_HERE}]
    for operations in document["paths"].values():
        for described in operations.values():
            name = described["operationId"]
            if name in FIRST_STEPS:  # Not as its first tag, by which generated clients name it.
                described["tags"] = [*described["tags"], START_HERE]
            if name in BODIES:
                described["requestBody"]["content"]["application/json"]["example"] = BODIES[name]
            for parameter in described.get("parameters", ()):
                if parameter.get("required") and parameter["name"] in PARAMETERS:
                    parameter["example"] = PARAMETERS[parameter["name"]]
