"""OAuth's stricter rules for parameters: only text, and one value for a name."""

from django.http import HttpRequest, QueryDict

from api.http import params, parsing
from api.http.params import Params
from core.errors import invalid


class Parameters:
    def __init__(self, request: HttpRequest) -> None:
        size = parsing.MAX_BODY_BYTES
        parsing.check_size(request, size)
        with params.add_body(Params(QueryDict()), request, size, of_any_type=True) as body:
            self._body, self._query = body, Params(request.GET)

    def text(self, name: str) -> str:
        """Empty if it is absent."""
        texts = self._texts(name)
        if len(set(texts)) > 1:
            raise invalid(name, "Give one value.")
        return texts[0] if texts else ""

    def words(self, name: str) -> list[str]:
        """From an array, or from between spaces and newlines."""
        return " ".join(self._texts(name)).split()

    def _texts(self, name: str) -> list[str]:
        given = self._body if self._body.has(name) else self._query
        values = given.values(name)
        if given.has(name) and not (values and all(isinstance(each, str) for each in values)):
            raise invalid(name, "This must be text.")
        return given.texts(name)
