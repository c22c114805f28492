"""The base of the views that apps call before anyone has signed in."""

from django.http import HttpResponse

from api.http.responses import json
from api.http.view import BaseView
from core.errors import Problem


class View(BaseView):
    schema = None  # Not part of /v1.
    reset_as_date = True
    http_method_names = ["get", "head", "post"]

    def refuse(self, problem: Problem) -> HttpResponse:
        return json({"error": problem.detail}, 422 if problem.errors else problem.code.status)


def uncached_json(body: object) -> HttpResponse:
    response = json(body)
    response["Cache-Control"] = "no-store"
    return response
