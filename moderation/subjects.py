"""The tweet that a notice is about, in words, so that nobody has to appeal blind."""

from collections.abc import Sequence
from typing import Any

from accounts.cache import Viewer
from attachments import uses
from idgen.snowflake import Snowflake
from moderation import evidence
from moderation.models import Action, Evidence, Kind
from tweets import hydration
from tweets.store import lookups


def of(reader: Viewer, actions: Sequence[Action]) -> dict[int, str]:
    """By action id. An author reads what was judged; a reporter, only what they may still see."""
    about_tweets = [each for each in actions if each.case.tweet_id]
    dismissals = [each for each in about_tweets if each.kind == Kind.DISMISS]
    shown = hydration.hydrate(reader, [each.case.tweet_id or 0 for each in dismissals])
    visible = {each.tweet.id: each.tweet for each in shown}
    return as_judged([each for each in about_tweets if each.kind != Kind.DISMISS]) | {
        each.id: in_words({"text": tweet.text, "content_warning": tweet.content_warning})
        for each in dismissals
        if (tweet := visible.get(each.case.tweet_id or 0))
    }


def as_judged(actions: Sequence[Action]) -> dict[int, str]:
    """By action id: the tweet itself if it has not changed since, or else the evidence."""
    ids = [each.case.tweet_id for each in actions if each.case.tweet_id]
    tweets, media = {tweet.id: tweet for tweet in lookups.get_many(ids)}, uses.by_tweet(ids)
    copies = Evidence.objects.filter(case__tweet__in=ids).order_by("-created_at")
    found = {}
    for action in actions:
        if (tweet := tweets.get(action.case.tweet_id or 0)) is None:
            continue
        if not tweet.deleted_at and not (tweet.edited_at and tweet.edited_at > action.created_at):
            files = [{"type": each.type, "alt_text": each.alt_text} for each in media[tweet.id]]
            found[action.id] = in_words(evidence.words(tweet), files)
            continue
        for copy in copies:
            if copy.case_id == action.case_id and copy.created_at <= action.created_at:
                found[action.id] = in_words(copy.content, copy.files or ())
                break
    return found


def in_words(content: dict[str, Any], files: Sequence[dict[str, str]] = ()) -> str:
    """`content` and `files` are as in `Evidence`."""
    warning, poll = content.get("content_warning"), content.get("poll")
    lines = [
        warning and f"[Content warning: {warning}]",
        content.get("text"),
        poll and f"[Poll: {' / '.join(poll)}]",
        *(f"[{': '.join(filter(None, (f['type'].title(), f['alt_text'])))}]" for f in files),
    ]
    return "\n".join(filter(None, lines))


def posted(tweet_id: int) -> str:
    return f"{Snowflake.from_int(tweet_id).time:%Y-%m-%d %H:%M} UTC"
