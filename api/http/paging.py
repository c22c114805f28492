"""Reading `cursor` and `limit` from a query string."""

from rest_framework.request import Request

from api.http.parsing import DEFAULT_LIMIT, MAX_LIMIT, parse_id
from core.errors import invalid
from core.paging.cursors import PageRequest


def page_request(request: Request) -> PageRequest:
    query = request.query_params
    limit = parse_id(query["limit"]) if query.get("limit") else DEFAULT_LIMIT
    if not limit:
        raise invalid("limit", f"Give a whole number from 1 to {MAX_LIMIT}.")
    return PageRequest(query.get("cursor") or None, min(limit, MAX_LIMIT))
