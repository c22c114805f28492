from functools import partial

from django.http import HttpResponse
from rest_framework.request import Request

from accounts import access
from accounts.cache import Profile, Viewer
from api.mastodon import present
from api.mastodon.answers import json
from api.mastodon.statuses import StatusReading
from api.mastodon.view import STATUSES_A_PAGE, View
from core.cache.generation import Cache
from core.cache.prefetch import Pipeline
from core.errors import invalid
from core.text.words import fold
from search import labels, results, syntax
from search.query import Clause, Labelled, Query
from timelines import authors, feed, home, public
from tweets.cache import CachedTweet
from tweets.html import spans_of
from tweets.hydration import hydrate
from tweets.visibility import is_listed_by_tag


class Home(View):
    scopes = {"GET": "read:statuses"}

    def expected_reads(self, cache: Cache, viewer: Viewer) -> Pipeline:
        bounds = self.bounds(STATUSES_A_PAGE)
        return home.Home(viewer).first_read(
            cache, feed.Position(bounds.below, bounds.above), bounds.limit
        )

    def get(self, request: Request) -> HttpResponse:
        return self.statuses(home.Home(self.viewer).between)


class Public(StatusReading):
    def get(self, request: Request) -> HttpResponse:
        if self.params.flag("remote"):
            return json([])
        only_media = bool(self.params.flag("only_media"))
        return self.statuses(partial(public.read, self.viewer, only_media=only_media))


class Tagged(StatusReading):
    def get(self, request: Request, tag: str) -> HttpResponse:
        if self.params.flag("remote"):
            return json([])
        wanted = [_labels(tag) + self._labels_in("any")]
        wanted += [(label,) for label in self._labels_in("all")]
        wanted += [(labels.MEDIA,)] if self.params.flag("only_media") else []
        unwanted = self._labels_in("none")
        clauses: list[Clause] = [(Labelled(each),) for each in wanted]
        clauses += [(Labelled((label,), negated=True),) for label in unwanted]

        def belongs(viewer: Viewer, tweet: CachedTweet, author: Profile) -> bool:
            has = {labels.hashtag(each.text) for each in spans_of(tweet.entities).hashtags}
            has.update([labels.MEDIA] if tweet.media else [])
            matches = all(map(has.intersection, wanted)) and has.isdisjoint(unwanted)
            return matches and is_listed_by_tag(viewer, tweet, author)

        tags = [syntax.hashtag_name(each) for each in (tag, *self.params.texts("any"))]
        read = partial(results.between, self.viewer, Query(tuple(clauses)), rule=belongs, tags=tags)
        return self.statuses(read)

    def _labels_in(self, name: str) -> tuple[str, ...]:
        tags = self.params.texts(name)
        if len(tags) > syntax.MAX_TERMS:
            raise invalid(name, f"Give at most {syntax.MAX_TERMS} hashtags.")
        return _labels(*tags)


class OfAccount(StatusReading):
    def get(self, request: Request, user_id: int) -> HttpResponse:
        account = access.profile(user_id)
        if not access.is_open_to(self.viewer, account):
            return json([])  # Apps would show an error in place of the whole profile.
        only_media, no_replies, no_reblogs = map(
            self.params.flag, ("only_media", "exclude_replies", "exclude_reblogs")
        )
        tag = fold((self.params.text("tagged") or "").removeprefix("#"))

        def wanted(tweet: CachedTweet) -> bool:
            if (only_media and not tweet.media) or (no_reblogs and tweet.retweet_of):
                return False
            if no_replies and tweet.reply_to and tweet.reply_to.author_id != user_id:
                return False
            return not tag or any(fold(t.text) == tag for t in spans_of(tweet.entities).hashtags)

        if self.params.flag("pinned"):
            bounds = self.bounds(STATUSES_A_PAGE)
            ids = [i for i in account.pins if bounds.above < i < bounds.below]
            pinned = hydrate(self.viewer, ids)[: bounds.limit]
            return json(present.statuses(self.viewer, [p for p in pinned if wanted(p.tweet)]))
        return self.statuses(partial(authors.read, self.viewer, user_id, wanted=wanted))


def _labels(*tags: str) -> tuple[str, ...]:
    terms = [syntax.hashtag(tag).clauses[0][0] for tag in tags]
    return tuple(label for term in terms if isinstance(term, Labelled) for label in term.labels)
