"""Refusing a request ahead of its view, in the form that the view would have used."""

from django.http import HttpRequest, HttpResponse

from api.http import gate, problems
from api.http.middleware import API_PREFIXES
from core.errors import Problem
from pages import frame


def respond(request: HttpRequest, problem: Problem) -> HttpResponse:
    if view_class := gate.api_class(gate.view_of(request)):
        view = view_class()
        view.setup(view.initialize_request(request))
        response = view.refuse(problem)
    elif request.path_info.startswith(API_PREFIXES) or request.path_info == "/readyz":
        response = problems.respond(problem)
    else:
        response = frame.cannot_serve(request, problem)
    if problem.retry_after:
        response["Retry-After"] = problem.retry_after
    return response
