"""The context processor that gives every template the `site`."""

from typing import Any

from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject

from community.site import cache
from core.outages import is_outage


def site(request: HttpRequest) -> dict[str, Any]:
    return {"site": SimpleLazyObject(_current_or_default)}


def _current_or_default() -> cache.Site:
    """The page that reports an outage has the site's name too."""
    try:
        return cache.current()
    except Exception as error:
        if not is_outage(error):
            raise
        return cache.Site()
