"""Completing a hashtag, from recent tweets that the viewer could find."""

from collections import Counter

from accounts.cache import Viewer
from core.text.words import fold
from search import results, syntax
from tweets.html import spans_of
from tweets.hydration import hydrate
from tweets.store import searching
from tweets.visibility import is_listed_by_tag, is_muted

RECENT_TWEETS = 20_000
SAMPLE = 200


def starting_with(viewer: Viewer, typed: str) -> list[str]:
    """The tag itself if it has ever been used, then longer ones, the most used first."""
    syntax.hashtag(typed)  # Refuses what no hashtag starts with.
    prefix = typed.removeprefix("#")
    ids = searching.with_hashtag_prefix(prefix, among_newest=RECENT_TWEETS, count=SAMPLE)
    exact = results.tagged(viewer, typed, limit=1).items
    tweets = hydrate(viewer, list({*ids, *(shown.tweet.id for shown in exact)}))
    uses = Counter(
        tag.text.lower()
        for shown in tweets
        if is_listed_by_tag(viewer, shown.tweet, shown.author) and not is_muted(viewer, shown.tweet)
        for tag in spans_of(shown.tweet.entities).hashtags
        if fold(tag.text).startswith(fold(prefix))
    )
    return sorted(uses, key=lambda name: (fold(name) != fold(prefix), -uses[name], name))
