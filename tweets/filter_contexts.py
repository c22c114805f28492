"""Applying a viewer's filters in one context, for clients that do not do so themselves."""

from collections.abc import Sequence

from msgspec.structs import replace

from accounts.cache import Viewer
from accounts.preferences.models import Context, FilterAction
from tweets.hydration import ShownTweet


def apply(viewer: Viewer, context: Context, page: Sequence[ShownTweet]) -> Sequence[ShownTweet]:
    """Drop the hidden tweets, and leave the others only the matches that count here."""
    if not viewer.preferences_version:
        return page
    return [narrowed(context, each) for each in page if not is_hidden(viewer, context, each)]


def is_hidden(viewer: Viewer, context: Context, shown: ShownTweet) -> bool:
    """By its own text or by what it quotes. No filter hides the viewer's own tweets."""
    if shown.author.id == viewer.id:
        return False
    quoted = (shown.original or shown).quoted
    matches = shown.filtered + (quoted.filtered if isinstance(quoted, ShownTweet) else ())
    return any(
        m.filter.action == FilterAction.HIDE and context in m.filter.contexts for m in matches
    )


def narrowed(context: Context, shown: ShownTweet) -> ShownTweet:
    original, quoted = shown.original, shown.quoted
    return replace(
        shown,
        filtered=tuple(each for each in shown.filtered if context in each.filter.contexts),
        original=original and narrowed(context, original),
        quoted=narrowed(context, quoted) if isinstance(quoted, ShownTweet) else quoted,
    )
