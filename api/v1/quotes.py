from django.http import HttpResponse
from rest_framework.request import Request

from api.http.responses import no_content
from api.v1.schema import operation
from api.v1.view import View
from tweets import quotes


class Quote(View):
    @operation("revoke_quote", "Take your tweet out of a quote of it, for good", None)
    def delete(self, request: Request, tweet_id: int, quote_id: int) -> HttpResponse:
        quotes.revoke(self.viewer, tweet_id, quote_id)
        return no_content()
