"""The base of every /v1 view."""

from typing import Any

from rest_framework.request import Request

from api.http import parsing
from api.http.view import BaseView


class View(BaseView):
    """After authentication, the size of the body and the ids in the path are checked."""

    max_body_bytes = parsing.MAX_BODY_BYTES
    security_scheme = "token"  # In the OpenAPI schema.

    http_method_names = ["get", "head", "post", "patch", "delete"]

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request)
        parsing.check_size(request._request, self.max_body_bytes)
        for name, value in kwargs.items():
            if isinstance(value, parsing.BadId):
                raise value.problem(name)
