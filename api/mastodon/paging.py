"""Paging as Mastodon does it: by ids in the query, and a `Link` header in the answer."""

from typing import Any
from urllib.parse import quote, urlencode

from django.conf import settings
from django.http import QueryDict

from api.http import bearer
from api.http.params import Params
from core.paging.bounds import TOP, Bounds, Page

_PAGING = ("max_id", "since_id", "min_id")
_NOT_IN_LINKS = (*_PAGING, bearer.PARAMETER)


def limit(params: Params, usual: int) -> int:
    return min(params.number("limit") or usual, 2 * usual)


def bounds(params: Params, usual_limit: int) -> Bounds:
    max_id, since_id, min_id = map(params.number, _PAGING)
    return Bounds(
        above=max(since_id or 0, min_id or 0),
        below=TOP if max_id is None else max_id,
        limit=limit(params, usual_limit),
        from_oldest=min_id is not None,
    )


def address(path: str, query: QueryDict) -> str:
    """Without its paging, and ready for one more parameter."""
    kept = [(name, values) for name, values in query.lists() if name not in _NOT_IN_LINKS]
    encoded = f"{urlencode(kept, doseq=True)}&" if kept else ""
    return f"{settings.BASE_URL}{quote(path)}?{encoded}"


def link(here: str, found: Page[Any, int], asked: Bounds) -> str | None:
    """The header's value. `here` is from `address`."""
    if not found.keys:
        return None
    newer = f'<{here}min_id={max(found.keys)}>; rel="prev"'
    if found.next is None and not asked.above:
        return newer
    return f'<{here}max_id={min(found.keys)}>; rel="next", {newer}'
