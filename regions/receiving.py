"""The first region's side of a request that another has passed on."""

from django.conf import settings
from django.db import Error as DatabaseError
from django.http import HttpRequest, HttpResponseBase

from api.http.middleware import Handler
from core import replicas
from core.errors import Code, Problem
from outbox import regions
from regions import envelope, refusals

_NEVER = 2**63


def receive_from_regions(get_response: Handler) -> Handler:
    """Middleware. Like a trusted proxy, a region says who the caller is."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        meta = request.META
        if envelope.META_KEY not in meta:
            return get_response(request)
        try:
            if settings.IS_SECOND_REGION:  # It could go round for ever.
                detail = "TWITE_REGION_PRIMARY_URL must lead to the region that takes the writes."
                raise Problem(Code.MALFORMED_REQUEST, detail)
            sent = envelope.unseal(meta[envelope.META_KEY])
        except Problem as problem:
            return refusals.respond(request, problem)
        meta.update({"REMOTE_ADDR": sent.address, "wsgi.url_scheme": sent.scheme})
        meta["HTTP_HOST"] = sent.host
        response = get_response(request)
        if sent.may_write and (commit := _commit_for(sent.region)):
            response[envelope.COMMIT_HEADER] = commit
        return response

    return middleware


def _commit_for(region: str) -> str | None:
    """None if the region has no lease, as its next one will cover this request."""
    try:
        if seconds := regions.lease_left(region):
            return f"{replicas.primary_position().offset} {seconds:.3f}"
    except DatabaseError:
        return f"{_NEVER} {regions.LEASE_SECONDS}"
    return None
