"""The OpenAPI schema: how views describe themselves, and what every operation has in common."""

import functools
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar, cast

import msgspec
from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.renderers import OpenApiJsonRenderer
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema

from api.http import limits, parsing, problems
from api.http.fields import ID_SCHEMA
from api.v1 import examples, shapes
from api.v1.view import View
from core.errors import Code

F = TypeVar("F", bound=Callable[..., Any])

_REF = "#/components/schemas/{name}"
_components: dict[str, Any] = {}

PAGING = (
    OpenApiParameter("cursor", str, description="The `next_cursor` of the page before."),
    OpenApiParameter(
        "limit",
        {"type": "integer", "minimum": 1, "default": parsing.DEFAULT_LIMIT},
        description=f"A page holds at most {parsing.MAX_LIMIT}, whatever is asked.",
    ),
)
_REFUSALS = {
    400: "Bad input.",
    401: "No valid token, or a wrong password.",
    403: "Not allowed.",
    404: "Absent, or hidden from you.",
    409: "In conflict with what exists.",
    413: f"A body of over {parsing.MAX_BODY_BYTES:,} bytes, or an upload past its limits.",
    415: "A body of another Content-Type.",
    429: "Over the rate limit. See `Retry-After`.",
    503: "Unavailable for now. See `Retry-After`.",
}
_HEADERS = {
    "X-Request-Id": {"description": "A TID, also in the log.", "schema": {"type": "string"}},
    **{name: {"schema": {"type": "integer"}} for name in limits.HEADERS},
}


def operation(
    name: str,
    summary: str,
    returns: Any,
    *,
    takes: Any = None,
    status: int = 200,
    parameters: Sequence[OpenApiParameter] = (),
    refusals: Mapping[Code, str] = {},
) -> Callable[[F], F]:
    """Describe a view's method. `returns` is one of `shapes`, or None; a list takes `PAGING`.

    `refusals` are those that only this operation has.
    """
    if "next_cursor" in getattr(returns, "__struct_fields__", ()):
        own = {each.name for each in parameters}
        parameters = [*(each for each in PAGING if each.name not in own), *parameters]
    problem = _describe(shapes.Problem)
    errors = {
        (code.status, problems.MEDIA_TYPE): OpenApiResponse(problem, meaning)
        for code, meaning in refusals.items()
    }
    success = OpenApiResponse(_describe(returns), "Done.") if returns else None
    return extend_schema(
        operation_id=name,
        summary=summary,
        request=takes,
        responses={status if returns else 204: success, **errors},
        parameters=parameters,
    )


class Schema(AutoSchema):
    def get_auth(self) -> list[dict[str, list[str]]]:
        view = cast(View, self.view)
        if self.method in view.by_password:
            return [{}]
        if view.security_scheme != "token":
            return [{view.security_scheme: []}]
        scope = view.scope_for(self.method)
        token = {"token": [scope] if scope else []}
        return [token, {}] if self.method in view.public else [token]

    def get_override_parameters(self) -> list[Any]:
        ids = [part[1:-1] for part in self.path.split("/") if part.endswith("_id}")]
        ids = [name for name in ids if f"<id:{name}>" in self.path_regex]
        return [OpenApiParameter(name, ID_SCHEMA, OpenApiParameter.PATH) for name in ids]

    def _get_request_body(self, direction: Any = "request") -> Any:
        # drf-spectacular gives no DELETE a body, and ours take a password in one.
        method, self.method = self.method, "POST" if self.method == "DELETE" else self.method
        try:
            return super()._get_request_body(direction)  # type: ignore[no-untyped-call]
        finally:
            self.method = method

    def get_description(self) -> str:  # type: ignore[override]
        # In place of docstrings, which are for those who work on the code.
        view = cast(View, self.view)
        is_closed = self.method in view.closed_to_apps and self.method not in view.by_password
        return "Not for tokens that were given to an app through OAuth." if is_closed else ""


def complete(result: dict[str, Any], **context: Any) -> dict[str, Any]:
    """A drf-spectacular hook that adds the shapes, the errors, the headers and the examples."""
    problem = {problems.MEDIA_TYPE: {"schema": _describe(shapes.Problem)}}
    for shape in (shapes.Gone, shapes.TweetId):
        _describe(shape)
    for operations in result["paths"].values():
        for described in operations.values():
            responses = described["responses"]
            for status, meaning in _REFUSALS.items():
                if "requestBody" in described or status != 415:
                    responses[str(status)] = {"description": meaning, "content": problem}
            for status, response in responses.items():
                response["headers"] = {n: {"$ref": f"#/components/headers/{n}"} for n in _HEADERS}
                if status in ("429", "503"):
                    response["headers"]["Retry-After"] = {
                        "required": True,
                        "schema": {"type": "integer"},
                    }
    components = result["components"]
    components["schemas"] |= _with_open_enums(_components)
    components["headers"] = _HEADERS
    components["securitySchemes"] = {
        "token": {"type": "http", "scheme": "bearer"},
        "server_key": {
            "type": "http",
            "scheme": "bearer",
            "description": "For /v1/server only. `twite server_key NAME` prints one. "
            f"A server may make {limits.SERVER.limit:,} requests a minute.",
        },
    }
    examples.add_to(result)
    return result


@require_safe
def serve(request: HttpRequest) -> HttpResponse:
    return HttpResponse(_document(), content_type=OpenApiJsonRenderer.media_type)


@functools.cache
def _document() -> bytes:
    """Made once: it is slow to work out, and anyone may ask for it."""
    generator: Any = SchemaGenerator
    return msgspec.json.encode(generator().get_schema(public=True), enc_hook=str)


def _with_open_enums(node: Any) -> Any:
    """A client that is generated from `enum` fails on a value that a later release adds."""
    if isinstance(node, list):
        return [_with_open_enums(each) for each in node]
    if not isinstance(node, dict):
        return node
    opened = {key: _with_open_enums(value) for key, value in node.items()}
    if isinstance(values := opened.get("enum"), list):
        del opened["enum"]
        known = f"So far one of: {', '.join(filter(None, values))}."
        opened.setdefault("type", ["string", "null"] if None in values else "string")
        opened["description"] = f"{opened.get('description', '')} {known}".lstrip()
        opened["x-extensible-enum"] = values
    return opened


def _describe(shape: Any) -> dict[str, Any]:
    (schema,), components = msgspec.json.schema_components([shape], ref_template=_REF)
    _components.update(components)
    return schema
