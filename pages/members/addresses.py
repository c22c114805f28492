"""Reading ids out of a page's address."""

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpRequest

from core.errors import invalid, not_found
from idgen import MAX_ID, base62

ID = forms.IntegerField(min_value=1, max_value=MAX_ID, required=False)


def tweet_id_of(short_id: str) -> int:
    if (tweet_id := base62.parse(short_id)) is None:
        raise not_found("tweet")
    return tweet_id


def id_in(request: HttpRequest, name: str) -> int | None:
    try:
        found: int | None = ID.clean(request.GET.get(name))
    except ValidationError:
        raise invalid(name, "This link has been cut short or changed.") from None
    return found
