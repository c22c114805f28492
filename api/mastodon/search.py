"""Searching for accounts, statuses and hashtags, or for the profile or tweet at one of our URLs."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

from django.conf import settings
from django.http import HttpResponse
from rest_framework.request import Request

from accounts import access
from accounts.cache import Profile
from api.mastodon import present
from api.mastodon.accounts import local_name
from api.mastodon.answers import json
from api.mastodon.tags import present_all
from api.mastodon.view import OTHERS_A_PAGE, STATUSES_A_PAGE, View
from core.errors import Code, Problem, invalid
from core.paging.scan import fill
from search import hashtags, labels, people, results, syntax
from search.query import Labelled
from tweets.hydration import ShownTweet, hydrate
from tweets.links import tweet_id_in

T = TypeVar("T")

# Each page reads all that comes before it. For statuses, `max_id` goes on from there.
MAX_OFFSET = 400
KINDS = ("accounts", "statuses", "hashtags")

_PROFILE_PATH = re.compile(r"/@(\w+)/?")


class SearchView(View):
    def found(self, find: Callable[[str, int], list[T]], usual_limit: int) -> list[T]:
        typed = (self.params.text("q") or "").strip()
        syntax.check_length(typed)
        offset = self.params.number("offset") or 0
        if offset > MAX_OFFSET:
            return []
        end = offset + self.limit(usual_limit)
        try:
            return find(typed, end)[offset:end]
        except Problem as problem:
            # Apps search at each keystroke, and for all kinds at once: "#" is no mistake.
            if problem.code in (Code.INVALID_INPUT, Code.NOT_FOUND):
                return []
            raise

    def people(self, typed: str, count: int) -> list[Profile]:
        if match := _PROFILE_PATH.fullmatch(_own_path(typed)):
            return [access.profile_named(match[1])]
        name = local_name(typed, is_partial=not self.params.flag("resolve"))
        if "@" in name or name.startswith("#"):
            return []
        found = people.find(self.viewer, name, limit=count + 1).items
        if self.params.flag("resolve"):  # A look-up, which is how some apps find whom to unblock.
            with suppress(Problem):
                exact = access.profile_named(name)
                found = [exact, *(account for account in found if account.id != exact.id)]
        if self.params.flag("following"):  # They come first, but for the exact name.
            return [account for account in found if account.id in self.viewer.following]
        return found


class AccountSearch(SearchView):
    scopes = {"GET": "read:accounts"}

    def get(self, request: Request) -> HttpResponse:
        return json(present.accounts(self.found(self.people, OTHERS_A_PAGE)))


class Search(SearchView):
    public = ("GET",)
    scopes = {"GET": "read:search"}

    def get(self, request: Request) -> HttpResponse:
        kind = self.params.text("type")
        if kind and kind not in KINDS:
            raise invalid("type", f"This must be one of: {', '.join(KINDS)}.")
        bounds, author_id = self.bounds(STATUSES_A_PAGE), self.params.id("account_id")

        def tweets(typed: str, count: int) -> list[ShownTweet]:
            if (tweet_id := tweet_id_in(typed)) is not None:
                return hydrate(self.viewer, [tweet_id])
            query = syntax.parse(typed)
            if author_id is not None:
                by_author = (Labelled((labels.by(author_id),)),)
                query = replace(query, clauses=(*query.clauses, by_author))
            read = partial(results.between, self.viewer, query)
            return fill(read, replace(bounds, limit=count)).items

        def tags(typed: str, count: int) -> list[str]:
            return hashtags.starting_with(self.viewer, typed)

        def if_asked(name: str, find: Callable[[str, int], list[T]]) -> list[T]:
            return self.found(find, STATUSES_A_PAGE) if kind in (None, "", name) else []

        return json(
            {
                "accounts": present.accounts(if_asked("accounts", self.people)),
                "statuses": present.statuses(self.viewer, if_asked("statuses", tweets)),
                "hashtags": present_all(self.viewer, if_asked("hashtags", tags)),
            }
        )


def _own_path(typed: str) -> str:
    return typed.removeprefix(settings.BASE_URL) if typed.startswith(settings.BASE_URL) else ""
