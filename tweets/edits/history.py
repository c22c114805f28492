"""A tweet's history, for whoever may see the tweet."""

import msgspec
from msgspec.structs import replace

from accounts.cache import Viewer
from attachments import media, uses
from core.times import rfc3339
from tweets import hydration
from tweets.edits import versions
from tweets.hydration import ShownTweet
from tweets.models import TweetVersion
from tweets.polls import definition as polls


def read(viewer: Viewer, tweet_id: int) -> list[ShownTweet]:
    """The tweet as each version had it, newest first.

    The oldest has no `edited_at`. An earlier version's poll has its options, and no votes.
    """
    shown = hydration.visible_original(viewer, tweet_id)
    tweet = shown.tweet
    if tweet.edited_at is None:
        return [shown]
    files = {each.id: media.of(each) for each in uses.in_any_version([tweet.id])}

    def as_it_was(version: TweetVersion) -> ShownTweet:
        then = replace(
            tweet,
            text=version.text,
            entities=msgspec.json.encode(version.entities) if version.entities else b"",
            content_warning=version.content_warning,
            # A moderator's mark, which the cached tweet includes, covers every version.
            sensitive=version.sensitive or tweet.sensitive,
            language=version.language,
            metadata=version.metadata,
            poll=polls.from_stored(version.poll) if version.poll else None,
            edited_at=rfc3339(version.created_at) if version.number else None,
            media=tuple(
                replace(files[each["id"]], alt_text=each["alt_text"])
                for each in version.media
                if each["id"] in files
            ),
        )
        return replace(shown, tweet=then, poll=None)

    earlier = versions.by_tweet([tweet.id]).get(tweet.id, [])
    return [shown, *map(as_it_was, reversed(earlier))]
