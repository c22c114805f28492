"""Carrying what someone typed through an error or a sign-in, so that they can send it again."""

import msgspec
from django.http import HttpRequest

Fields = list[tuple[str, str]]

# Never written into a page.
_SECRETS = ("csrfmiddlewaretoken", "password", "otp", "code")


def fields_of(request: HttpRequest) -> Fields:
    """Empty for a form that asks for a secret, which could not be sent again without it."""
    names = [name for name in request.POST if name != _SECRETS[0]]
    if any(name.endswith(_SECRETS) for name in names):
        return []
    return [(name, value) for name in names for value in request.POST.getlist(name)]


def pack(fields: Fields) -> str:
    return msgspec.json.encode(fields).decode() if fields else ""


def unpack(packed: str) -> Fields:
    try:
        return msgspec.json.decode(packed, type=Fields)
    except msgspec.DecodeError:
        return []
