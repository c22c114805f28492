"""Lists of accounts or statuses, ordered by when each was followed, liked, blocked or saved."""

from collections.abc import Callable, Sequence
from functools import partial

from django.http import HttpResponse
from msgspec.structs import asdict
from rest_framework.request import Request

from accounts import access
from accounts.cache import Profile
from accounts.graph import lists
from api.mastodon import present
from api.mastodon.accounts import AccountReading
from api.mastodon.answers import json
from api.mastodon.view import OTHERS_A_PAGE, View
from core.paging.bounds import Page
from core.times import rfc3339
from tweets.lists import bookmarks, liked_by


def of_people(service: Callable[..., Page[Profile, int]], scope: str) -> type[View]:
    """A view of `service(viewer, the id in the path if any, bounds)`."""

    class People(View):
        scopes = {"GET": scope}

        def get(self, request: Request, **ids: int) -> HttpResponse:
            return self.accounts(partial(service, self.viewer, *ids.values()))

    return People


def of_reactors(service: Callable[..., Page[Profile, int]]) -> type[View]:
    view = of_people(service, "read:accounts")
    view.public = ("GET",)
    return view


def of_connections(service: Callable[..., Page[Profile, int]]) -> type[View]:
    class Connections(AccountReading):
        def get(self, request: Request, user_id: int) -> HttpResponse:
            if not access.is_open_to(self.viewer, access.profile(user_id)):
                return json([])  # Apps would show an error in place of the whole profile.
            return self.accounts(partial(service, self.viewer, user_id))

    return Connections


class Mutes(View):
    scopes = {"GET": "read:mutes"}

    def get(self, request: Request) -> HttpResponse:
        return self.page(partial(lists.muted, self.viewer), self._present, OTHERS_A_PAGE)

    def _present(self, muted: Sequence[Profile]) -> list[dict[str, object]]:
        ends = {i: rfc3339(t.expires_at) for i, t in self.viewer.mute_terms.items() if t.expires_at}
        return [asdict(present.account(a)) | {"mute_expires_at": ends.get(a.id)} for a in muted]


class Favourites(View):
    scopes = {"GET": "read:favourites"}

    def get(self, request: Request) -> HttpResponse:
        return self.statuses(partial(liked_by, self.viewer, self.viewer.id))


class Bookmarks(View):
    scopes = {"GET": "read:bookmarks"}

    def get(self, request: Request) -> HttpResponse:
        return self.statuses(partial(bookmarks, self.viewer))
