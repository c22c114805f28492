"""Believing `X-Forwarded-For` and `X-Forwarded-Proto`, from the operator's own proxies only."""

from http import HTTPStatus

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

from api.http import problems
from api.http.middleware import Handler
from core.errors import Code, Problem
from core.ratelimit import addresses
from core.ratelimit.addresses import Address


def believe_trusted_proxies(get_response: Handler) -> Handler:
    """Rewrite the request's address and scheme, so that nothing later need know of proxies."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        meta = request.META
        hops, schemes = meta.get("HTTP_X_FORWARDED_FOR"), meta.get("HTTP_X_FORWARDED_PROTO")
        if not hops and not schemes:
            return get_response(request)
        scheme = (schemes or "").rpartition(",")[2].strip().lower()
        peer = addresses.parse(meta.get("REMOTE_ADDR", ""))
        if peer and _is_trusted(peer):
            meta["REMOTE_ADDR"] = str(_client(peer, hops or ""))
            if scheme in ("http", "https"):
                meta["wsgi.url_scheme"] = scheme
            return get_response(request)
        response = get_response(request)
        if scheme == "https" and _is_sent_to_https(request, response):  # It would loop for ever.
            detail = f"This came through a proxy, {peer}, that TWITE_TRUSTED_PROXIES does not list."
            return problems.respond(Problem(Code.MALFORMED_REQUEST, detail))
        return response

    return middleware


def _client(peer: Address, hops: str) -> Address:
    """The nearest hop that is not ours. Whatever stands before it, it may have written itself."""
    nearest = peer
    for text in reversed(hops.split(",")):
        hop = addresses.parse(text)
        if hop is None:
            break
        nearest = hop
        if not _is_trusted(hop):
            break
    return nearest


def _is_trusted(address: Address) -> bool:
    return any(address in network for network in settings.TRUSTED_PROXIES)


def _is_sent_to_https(request: HttpRequest, response: HttpResponseBase) -> bool:
    is_redirect = response.status_code == HTTPStatus.MOVED_PERMANENTLY
    return is_redirect and settings.SECURE_SSL_REDIRECT and not request.is_secure()
