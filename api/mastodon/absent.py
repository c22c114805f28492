"""Features that Twite lacks. Their lists are empty, and writes to them are refused by name."""

import re
from collections.abc import Sequence

from django.http import HttpResponse
from rest_framework.request import Request

from api.mastodon import answers
from api.mastodon.view import View
from core.errors import Code, Problem

_ID = "[^/]+"
# Each feature's lists, then its other paths.
FEATURES: dict[str, tuple[Sequence[str], Sequence[str]]] = {
    "custom emojis": (["v1/custom_emojis"], []),
    "featured accounts": (
        ["v1/endorsements", f"v1/accounts/{_ID}/endorsements"],
        [f"v1/accounts/{_ID}/(?:un)?(?:pin|endorse)"],
    ),
    "federation": (["v1/domain_blocks", "v1/instance/peers", "v1/instance/domain_blocks"], []),
    "link previews": (["v1/timelines/link"], []),
    "identity proofs": ([f"v1/accounts/{_ID}/identity_proofs"], []),
    "reactions to announcements": ([], [f"v1/announcements/{_ID}/reactions/.+"]),
    "translation": ([], [f"v1/statuses/{_ID}/translate"]),
    "trending statuses or links": (["v1/trends/(?:statuses|links)"], []),
}


class Absent(View):
    """Every path that no other view has. Nothing is read or written, so anyone may ask."""

    public = ("GET", "POST", "PUT", "PATCH", "DELETE")
    scopes = dict.fromkeys(public)

    def get(self, request: Request, rest: str) -> HttpResponse:
        feature, is_list = _feature_at(rest)
        if is_list:
            return answers.json([])
        raise Problem(Code.NOT_FOUND, f"This server has no {feature}.")

    def post(self, request: Request, rest: str) -> HttpResponse:
        feature, _ = _feature_at(rest)
        raise Problem(Code.INVALID_INPUT, f"This server has no {feature}.")

    put = patch = delete = post


def _feature_at(path: str) -> tuple[str, bool]:
    """Its name, and whether the path is one of its lists."""
    for feature, (lists, others) in FEATURES.items():
        for pattern in (*lists, *others):
            if re.fullmatch(pattern, path):
                return feature, pattern in lists
    raise Problem(Code.NOT_FOUND, "There is no such route.")
