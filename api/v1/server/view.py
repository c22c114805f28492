from typing import Any

from django.http import HttpRequest
from rest_framework.exceptions import MethodNotAllowed
from rest_framework.request import Request

from api.http import bearer, limits
from api.v1.view import View
from core.errors import Code, Problem, invalid
from integrations import keys, members
from integrations.models import ServerKey


class ServerView(View):
    """Every method needs a server key, and takes no account's token."""

    http_method_names = [*View.http_method_names, "put"]
    security_scheme = "server_key"

    key: ServerKey

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        if request.method not in self._methods:
            raise MethodNotAllowed(str(request.method))
        super().initial(request, *args, **kwargs)
        if "external_id" in kwargs and not members.is_external_id(kwargs["external_id"]):
            raise invalid("external_id", members.EXTERNAL_ID_RULE)

    def server_key_id(self, http: HttpRequest) -> int:
        """For `api.http.gate`."""
        return _key_of(http).id

    def _identify(self, http: HttpRequest) -> None:
        try:
            self.key = _key_of(http)
        except Problem:
            self._spend(limits.ADDRESS, self.address)
            raise
        self._spend(limits.SERVER, self.key.server_id)

    def _authorize(self, method: str) -> None:
        """A key has no scopes."""


def _key_of(http: HttpRequest) -> ServerKey:
    # Not from the query, where a browser's history or another's log would keep it.
    if "HTTP_AUTHORIZATION" not in http.META:
        raise Problem(Code.TOKEN_REQUIRED, "Send `Authorization: Bearer SERVER_KEY`.")
    return keys.authenticate(bearer.token_of(http) or "")
