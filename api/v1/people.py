"""Routes that list accounts. They differ only in the service that they call."""

from collections.abc import Callable

from django.http import HttpResponse
from rest_framework.request import Request

from accounts.cache import Profile
from api.v1 import parsing, present, shapes
from api.v1.schema import operation
from api.v1.view import View, json
from core.cursors import Page


def listing(
    service: Callable[..., Page[Profile]], summary: str, *, is_public: bool = False
) -> type[View]:
    """A view of `service(viewer, the id in the path if any, the page request)`."""

    class People(View):
        public = ("GET",) if is_public else ()

        @operation(f"list_{service.__name__}", summary, shapes.UserList)
        def get(self, request: Request, **ids: int) -> HttpResponse:
            page = service(self.viewer, *ids.values(), parsing.page_request(request))
            return json(present.users(page))

    return People
