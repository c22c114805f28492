"""The earlier versions of edited tweets, as part of their records in an export."""

from collections.abc import Sequence
from typing import Any

from attachments import uses
from attachments.models import State
from core import metadata
from core.times import rfc3339
from tweets.edits import versions
from tweets.models import Tweet


def of_tweets(tweets: Sequence[Tweet]) -> dict[int, list[dict[str, Any]]]:
    """Oldest first. Each entry of `media` is an attachment and its alt text at the time."""
    edited_ids = [tweet.id for tweet in tweets if tweet.edited_at]
    files = {e.id: e for e in uses.in_any_version(edited_ids) if e.state != State.FAILED}
    return {
        tweet_id: [
            {
                "created_at": rfc3339(version.created_at),
                "text": version.text,
                "content_warning": version.content_warning or None,
                "sensitive": version.sensitive,
                "language": version.language or None,
                "metadata": metadata.to_json(version.metadata),
                "poll_options": version.poll["options"] if version.poll else None,
                "media": [
                    (files[e["id"]], e["alt_text"]) for e in version.media if e["id"] in files
                ],
            }
            for version in earlier
        ]
        for tweet_id, earlier in versions.by_tweet(edited_ids).items()
    }
