"""The examples of /v1/docs, sent as the schema has them, but for ids and one-time codes."""

import json
import re
from functools import cached_property
from urllib.parse import urlencode

import pytest
from django_otp.oath import totp
from django_otp.plugins.otp_totp.models import TOTPDevice

from accounts.models import State, User
from api.http.fields import ID_SCHEMA
from api.v1 import schema
from tests.accounts.members import member
from tests.client import Client
from tests.mastodon.apps import file
from tests.media import samples
from tests.media.calls import upload
from tests.media.conftest import stored
from tests.server.apps import AppServer
from tests.transfer import archives

__all__ = ["stored"]

DOCUMENT = json.loads(schema._document())
OPERATIONS = {
    described["operationId"]: (method, path, described)
    for path, operations in DOCUMENT["paths"].items()
    for method, described in operations.items()
}
JSON_BODIES = {
    name: content
    for name, (_, _, described) in OPERATIONS.items()
    if (content := described.get("requestBody", {}).get("content", {}).get("application/json"))
}
WITH_EXAMPLES = [
    name
    for name, (_, _, described) in OPERATIONS.items()
    if name in JSON_BODIES or any("example" in each for each in described.get("parameters", ()))
]
BEFORE = {
    "confirm_otp": ["enrol_otp"],
    "disable_otp": ["enrol_otp", "confirm_otp"],
    "renew_recovery_codes": ["enrol_otp", "confirm_otp"],
    **{name: ["server_put_user"] for name in OPERATIONS if name.startswith("server_")},
}
MADE_BY = {"filter_id": "create_filter", "list_id": "create_list", "scheduled_id": "schedule_tweet"}


class Reader:
    """Has signed up and signed in as the examples say."""

    def __init__(self):
        self.client, self.codes_used = Client(), 0
        self.run("sign_up")
        signed_in = self.run("sign_in")
        self.client, self.user_id = Client(signed_in["token"]), signed_in["user"]["id"]

    @cached_property
    def server(self):
        return AppServer()

    @cached_property
    def other(self):
        return member("bob")

    def run(self, name):
        response = self.attempt(name)
        assert response.status_code < 300, f"{name}: {response.content!r}"
        return response.json() if response.content else None

    def attempt(self, name, **changes):
        method, path, described = OPERATIONS[name]
        given = {
            each["name"]: each.get("example") or self.id_for(name, each["name"])
            for each in described.get("parameters", ())
            if each.get("required")
        }
        query = {key: value for key, value in given.items() if f"{{{key}}}" not in path}
        body = dict(JSON_BODIES[name]["example"]) if name in JSON_BODIES else None
        for field, value in (body or {}).items():
            if value == ID_SCHEMA["example"]:
                body[field] = self.id_for(name, field)
            elif field == "otp":
                body[field] = self.next_code()
        client = self.server if name.startswith("server_") else self.client
        url = f"{path.format_map(given)}?{urlencode(query, doseq=True)}"
        return client.send(method, url, body and body | changes)

    def next_code(self):
        self.codes_used += 1
        return f"{totp(TOTPDevice.objects.get().bin_key, drift=self.codes_used - 1):06}"

    def id_for(self, operation, field):
        match field, operation:
            case "tweet_id", "edit_tweet":
                return self.run("post_tweet")["id"]
            case "tweet_id", _:
                return self.other.tweet(poll={"options": ["yes", "no"], "expires_in": 600})
            case "user_id", _:
                return self.other.id
            case "media_id", _:
                return upload(self.client)["id"]
            case "action_id", "server_undo":
                return self.run("server_act")["id"]
            case "action_id", _:
                warning = {"kind": "warn", "user_id": self.user_id, "reason": "Rude."}
                return self.server.post("/v1/server/actions", warning)["id"]
        return self.run(MADE_BY[field])["id"]


def test_every_json_body_has_an_example():
    assert [name for name, content in JSON_BODIES.items() if "example" not in content] == []


@pytest.mark.parametrize("name", sorted({*WITH_EXAMPLES} - {"sign_up"}))
def test_an_example_works_as_given(name, servers, stored):
    reader = Reader()
    if name == "correct_address":
        User.objects.update(state=State.UNCONFIRMED)
    for each in [*BEFORE.get(name, ()), name]:
        reader.run(each)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("upload_media", samples.photo),
        ("start_import", lambda: archives.archive(archives.tweet(1))),
    ],
)
def test_a_form_works_with_all_its_fields_as_given(name, content, servers, stored):
    _, path, described = OPERATIONS[name]
    fields = properties_of(described["requestBody"]["content"]["multipart/form-data"])
    form = {field: each["example"] for field, each in fields.items() if field != "file"}
    assert Reader().client.http.post(path, form | {"file": file(content())}).status_code < 300


def properties_of(content):
    name = content["schema"]["$ref"].rpartition("/")[2]
    return DOCUMENT["components"]["schemas"][name]["properties"]


def id_fields():
    for name, content in JSON_BODIES.items():
        for field in properties_of(content):
            if re.fullmatch(r"\w+_ids?|reply_to|quote_of", field):
                yield name, field


@pytest.mark.parametrize(("name", "field"), list(id_fields()))
def test_an_id_that_names_nothing_is_refused_with_its_field(name, field, servers, stored):
    reader = Reader()
    unknown = [ID_SCHEMA["example"]] if field.endswith("s") else ID_SCHEMA["example"]
    alone = dict.fromkeys({"user_id", "tweet_id"} & {*JSON_BODIES[name]["example"]})
    refused = reader.attempt(name, **alone | {field: unknown})
    assert refused.status_code in (400, 404)
    assert (list(refused.json()["errors"]), field in refused.json()["detail"]) == ([field], True)
