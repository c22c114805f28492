"""Where a request carries its access token (RFC 6750)."""

from django.http import HttpRequest

from core.errors import Code, Problem

PARAMETER = "access_token"


def token_of(request: HttpRequest) -> str | None:
    """From the header, or else from the query, which is why no log may hold a query."""
    if header := request.META.get("HTTP_AUTHORIZATION"):
        scheme, _, token = header.partition(" ")
        if scheme.lower() != "bearer":
            raise Problem(Code.INVALID_TOKEN, "Send `Authorization: Bearer TOKEN`.")
        return str(token.strip())
    if PARAMETER in request.META.get("QUERY_STRING", ""):  # Most requests need not parse it.
        return request.GET.get(PARAMETER) or None
    return None
