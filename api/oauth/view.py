"""The base of the views that apps call before anyone has signed in."""

from django.http import HttpResponse

from api.http import limits
from api.http.responses import json
from api.http.view import BaseView
from core.errors import Problem
from core.ratelimit.rates import Allowance


class View(BaseView):
    schema = None  # Not part of /v1.
    http_method_names = ["get", "head", "post"]

    def describe(self, problem: Problem) -> tuple[dict[str, str], int]:
        """The body and the status of an error."""
        return {"error": problem.detail}, 422 if problem.errors else problem.code.status

    def refuse(self, problem: Problem) -> HttpResponse:
        response = json(*self.describe(problem))
        if problem.retry_after:
            response["Retry-After"] = problem.retry_after
        if response.status_code == 401:
            response["WWW-Authenticate"] = 'Basic realm="apps"' if self.by_password else "Bearer"
        return response

    def limit_headers(self, allowance: Allowance) -> dict[str, str]:
        return limits.dated_headers(allowance)


def secret(body: object) -> HttpResponse:
    response = json(body)
    response["Cache-Control"] = "no-store"
    return response
