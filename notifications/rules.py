"""Which notifications an account is shown. Checked on delivery, and again on every read."""

from collections.abc import Sequence
from functools import cached_property

import msgspec

from accounts.access import is_listed, is_open_to, with_blocks_among
from accounts.cache import PROFILES, Profile, Viewer
from accounts.preferences.models import Context, FilterAction
from notifications import policy
from notifications.models import Type
from tweets import filter_contexts
from tweets.cache import CachedTweet
from tweets.hydration import Hydrator, ShownTweet


class Action(msgspec.Struct, frozen=True):
    """What a moderator did."""

    id: int
    kind: str
    reason: str


class Candidate(msgspec.Struct, frozen=True, gc=False):
    id: int
    type: str
    actor_id: int | None
    tweet_id: int | None
    action: Action | None = None


class Filter:
    """Loads what candidates refer to, for one recipient and in any number of batches."""

    def __init__(self, viewer: Viewer) -> None:
        self._hydrator = Hydrator(viewer)
        self._actors: dict[int, Profile] = {}
        self._tweets: dict[int, CachedTweet] = {}

    def passed(self, candidates: Sequence[Candidate]) -> list[Candidate]:
        actor_ids = {each.actor_id for each in candidates if each.actor_id}
        self._actors.update(PROFILES.get_many(actor_ids.difference(self._actors)))
        self._hydrator.viewer = with_blocks_among(self._hydrator.viewer, actor_ids)
        welcome = [each for each in candidates if self._allows_actor(each)]
        tweet_ids = {each.tweet_id for each in welcome if each.tweet_id}.difference(self._tweets)
        self._tweets.update({tweet.id: tweet for tweet in self._wanted(list(tweet_ids))})
        return [each for each in welcome if not each.tweet_id or each.tweet_id in self._tweets]

    def actor(self, passed: Candidate) -> Profile | None:
        return self._actors[passed.actor_id] if passed.actor_id else None

    def tweets(self, passed: Sequence[Candidate]) -> list[ShownTweet | None]:
        found = [self._tweets[each.tweet_id] for each in passed if each.tweet_id]
        shown = iter(self._hydrator.show(found))
        return [next(shown) if each.tweet_id else None for each in passed]

    def _wanted(self, tweet_ids: list[int]) -> list[CachedTweet]:
        """Those that are visible, in no muted conversation, and hidden by no filter."""
        hydrator = self._hydrator
        tweets = hydrator.visible(tweet_ids)
        if not hydrator.viewer.preferences_version:
            return tweets
        muted = hydrator.preferences.muted_conversations
        tweets = [each for each in tweets if each.conversation_id not in muted]
        if not any(each.action == FilterAction.HIDE for each in hydrator.preferences.filters):
            return tweets
        shown = filter_contexts.apply(hydrator.viewer, Context.NOTIFICATIONS, hydrator.show(tweets))
        return [each.tweet for each in shown]

    def _hears_limited(self, actor_id: int) -> bool:
        viewer = self._hydrator.viewer
        if actor_id in viewer.following or actor_id == viewer.id:
            return True
        return self._policy.for_limited_accounts != "drop" or actor_id in self._accepted

    @cached_property
    def _policy(self) -> policy.Policy:
        return policy.of(self._hydrator.viewer.id)

    @cached_property
    def _accepted(self) -> set[int]:
        return policy.accepted_limited(self._hydrator.viewer.id)

    def _allows_actor(self, candidate: Candidate) -> bool:
        if candidate.actor_id is None:
            return True
        viewer, actor = self._hydrator.viewer, self._actors.get(candidate.actor_id)
        if actor is None or viewer.mutes(actor.id, in_notifications=True):
            return False
        if actor.limited and not self._hears_limited(actor.id):
            return False
        if candidate.type in (Type.FOLLOW, Type.FOLLOW_REQUEST):
            return is_listed(viewer, actor)
        return is_open_to(viewer, actor)
