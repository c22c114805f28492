"""Completing a hashtag, from the tweets of late that the viewer could find."""

from collections import Counter

from accounts.cache import Viewer
from core import sql
from core.paging.cursors import PageRequest
from search import results, scan, syntax
from search.words import fold
from tweets.html import spans_of
from tweets.hydration import hydrate
from tweets.visibility import is_muted

RECENT_TWEETS = 20_000
SAMPLE = 200

_WITH_PREFIX = """
    SELECT id FROM (SELECT id, entities FROM tweets_tweet ORDER BY id DESC LIMIT %(recent)s) recent
    WHERE entities IS NOT NULL AND EXISTS (
        SELECT FROM jsonb_array_elements(entities -> 'hashtags') tag
        WHERE starts_with(lower(tag ->> 'text'), lower(%(prefix)s))
    ) ORDER BY id DESC LIMIT %(sample)s
"""


def starting_with(viewer: Viewer, typed: str) -> list[str]:
    """The tag itself if it has ever been used, then longer ones, the most used first."""
    syntax.hashtag(typed)  # Refuses what no hashtag starts with.
    prefix = typed.removeprefix("#")
    ids = sql.column(_WITH_PREFIX, recent=RECENT_TWEETS, prefix=prefix, sample=SAMPLE)
    exact = results.tagged(viewer, typed, PageRequest(limit=1)).items
    tweets = hydrate(viewer, list({*ids, *(shown.tweet.id for shown in exact)}))
    uses = Counter(
        tag.text.lower()
        for shown in tweets
        if scan.is_discoverable(viewer, shown.author) and not is_muted(viewer, shown.tweet)
        for tag in spans_of(shown.tweet.entities).hashtags
        if fold(tag.text).startswith(fold(prefix))
    )
    return sorted(uses, key=lambda name: (fold(name) != fold(prefix), -uses[name], name))
