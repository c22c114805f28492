"""Checks a response against the OpenAPI schema that Twite serves."""

import functools
import json
import re

from django.urls import Resolver404, resolve
from drf_spectacular.generators import SchemaGenerator
from jsonschema import Draft202012Validator


def check(method, path, response):
    try:
        route = resolve(path.partition("?")[0].removesuffix("/")).route
    except Resolver404:
        return
    template = "/" + re.sub(r"<(?:\w+:)?(\w+)>", r"{\1}", route)
    if method in _schema()["paths"].get(template, {}):
        media_type = response.get("Content-Type")
        if validator := _validator(template, method, response.status_code, media_type):
            if not response.streaming:  # A file has only its status and type checked.
                validator.validate(response.json())
        else:
            assert not response.content


@functools.cache
def _schema():
    """With its enums closed, so that it lists every value that is sent today."""
    served = json.dumps(SchemaGenerator().get_schema(public=True), default=str)
    return json.loads(served.replace('"x-extensible-enum"', '"enum"'))


@functools.cache
def _validator(template, method, status, media_type):
    responses = _schema()["paths"][template][method]["responses"]
    assert str(status) in responses, f"{method} {template} does not list {status}"
    if "content" not in responses[str(status)]:
        return None
    body = responses[str(status)]["content"][media_type]["schema"]
    return Draft202012Validator({**body, "components": _schema()["components"]})
