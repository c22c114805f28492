"""Errors as RFC 9457 `application/problem+json`."""

from http import HTTPStatus
from typing import Any

import msgspec
from django.core.exceptions import SuspiciousOperation
from django.http import HttpRequest, HttpResponse, UnreadablePostError
from rest_framework.exceptions import MethodNotAllowed

from core import outages
from core.errors import Code, Problem

MEDIA_TYPE = "application/problem+json"


def respond(problem: Problem) -> HttpResponse:
    status = problem.code.status
    body: dict[str, Any] = {
        "type": "about:blank",
        "title": HTTPStatus(status).phrase,
        "status": status,
        "code": problem.code.slug,
        "detail": problem.detail,
    }
    if problem.errors:
        body["errors"] = problem.errors
    response = HttpResponse(msgspec.json.encode(body), status=status, content_type=MEDIA_TYPE)
    if problem.retry_after:
        response["Retry-After"] = problem.retry_after
    if status == HTTPStatus.UNAUTHORIZED:
        response["WWW-Authenticate"] = "Bearer"
    return response


def explain(error: Exception) -> Problem:
    """What to tell the client. An error that is our own fault is raised again, to be logged."""
    if isinstance(error, MethodNotAllowed):
        return Problem(Code.METHOD_NOT_ALLOWED, "This route does not take that method.")
    if isinstance(error, SuspiciousOperation | UnreadablePostError):
        return Problem(Code.MALFORMED_REQUEST, f"The request could not be read: {error}")
    return outages.as_problem(error)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return respond(Problem(Code.MALFORMED_REQUEST, "The request could not be read."))


def no_such_route(request: HttpRequest, exception: Exception) -> HttpResponse:
    return respond(Problem(Code.NOT_FOUND, "There is no such route. /v1/docs lists them."))


def server_error(request: HttpRequest) -> HttpResponse:
    detail = "Something went wrong on our side. The log has it under this X-Request-Id."
    return respond(Problem(Code.INTERNAL_ERROR, detail))
