"""Probes for load balancers and supervisors."""

from django.http import HttpRequest, HttpResponse, JsonResponse

from api.http import problems
from core import sql
from core.cache import generation


def alive(request: HttpRequest) -> HttpResponse:
    return JsonResponse({"status": "ok"})


def ready(request: HttpRequest) -> HttpResponse:
    """Postgres must answer. Redis is only reported on, because Twite serves without it."""
    try:
        sql.rows("SELECT 1")
        cache = "in use" if generation.for_reading() else "bypassed"
    except Exception as error:
        return problems.respond(problems.explain(error))
    return JsonResponse({"status": "ok", "cache": cache})
