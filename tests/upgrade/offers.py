"""The names that a release promises to keep, by kind, taken from its code and its running stack."""

import functools
import json
import re
import subprocess
import sys
from pathlib import Path

from tests.ops.visitors import scrape
from tests.stack.throwaway import neutral_environment
from tests.upgrade.members import Member

KINDS = ("routes", "methods", "fields", "flags", "settings", "idgen", "metrics", "status")
METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
# What is not paged or personal, and so is not among the recorded answers.
DESCRIPTIONS = ("/api/v1/instance", "/api/v2/instance", "/.well-known/oauth-authorization-server")


def of(stack, root):
    stranger = Member(stack.url)
    names = dict(_in_code(root))
    names["methods"] = _methods(stranger, names["routes"])
    names["fields"] = list(_schema_fields(stranger.get("/v1/schema?format=json")))
    for path in DESCRIPTIONS:
        names["fields"] += _keys(stranger.get(path), f"{path} ")
    names["metrics"] = [
        f"{each.name} {label}" for each in scrape(stack).all for label in ("", *each.labels)
    ]
    names["status"] = _keys(json.loads(stack.twite("status", "--json").stdout), "")
    return {kind: set(names[kind]) for kind in KINDS}


@functools.cache
def _in_code(root):
    printed = subprocess.check_output(
        [sys.executable, "-P", Path(__file__).with_name("list_names.py")],
        env=neutral_environment()
        | {"PYTHONPATH": str(root), "DJANGO_SETTINGS_MODULE": "twitter.settings"},
    )
    listed = json.loads(printed)
    assert listed["root"] == str(root)
    names = listed["names"]
    return names | {"routes": [path for route in names["routes"] for path in _paths(route)]}


def _paths(route):
    """A pattern that only lists some paths stands for those, which may get routes of their own."""
    choices = re.fullmatch(r"/\^\(\?:([\w/|-]+)\)\\Z", route)
    return [f"/{path}" for path in choices[1].split("|")] if choices else [route]


def _methods(stranger, routes):
    """Those that an API route takes. With no token and no body, none of them changes anything."""
    for route in routes:
        if route.startswith(("/api/", "/oauth/")):
            for method in METHODS:
                status = stranger.send(method, re.sub(r"<.*?>", "1", route)).status_code
                if status < 500 and status not in (404, 405):
                    yield f"{method} {route}"


def _schema_fields(schema):
    def fields(node, place, within=()):
        name = node.get("$ref", "").rpartition("/")[2]
        if name and name not in within:  # A tweet holds tweets.
            yield from fields(schema["components"]["schemas"][name], place, (*within, name))
        for key, value in node.get("properties", {}).items():
            yield f"{place}.{key}"
            yield from fields(value, f"{place}.{key}", within)
        parts = [part for kind in ("allOf", "anyOf", "oneOf") for part in node.get(kind, [])]
        for part in filter(None, [node.get("items"), *parts]):
            yield from fields(part, place, within)

    for path, operations in schema["paths"].items():
        for method, operation in operations.items():
            place = f"{method} {path}"
            yield f"{place} is {operation['operationId']}"
            yield from (f"{place} ?{each['name']}" for each in operation.get("parameters", []))
            bodies = {"request": operation.get("requestBody", {}), **operation["responses"]}
            for name, body in bodies.items():
                for content in body.get("content", {}).values():
                    yield from fields(content.get("schema", {}), f"{place} {name} ")


def _keys(value, place):
    for key, item in value.items():
        yield f"{place}.{key}"
        if isinstance(item, dict):
            yield from _keys(item, f"{place}.{key}")
