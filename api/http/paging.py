"""Reading `cursor` and `limit` from a query string."""

from django.http import QueryDict
from rest_framework.request import Request

from api.http.parsing import DEFAULT_LIMIT, MAX_LIMIT, parse_id
from core.errors import invalid
from core.paging.cursors import PageQuery


def page_request(request: Request, kind: str) -> PageQuery:
    return page_query(request.query_params, kind)


def page_query(
    query: QueryDict, kind: str, *, default: int = DEFAULT_LIMIT, most: int = MAX_LIMIT
) -> PageQuery:
    limit = parse_id(asked) if (asked := query.get("limit")) else default
    if not limit:
        raise invalid("limit", f"Give a whole number from 1 to {most}.")
    return PageQuery(kind, query.get("cursor"), min(limit, most))
