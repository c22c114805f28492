"""Restoring the history of tweets that were edited before they were exported."""

from collections.abc import Mapping

from attachments import limits
from attachments.models import Attachment, Use
from core import releases
from core.times import from_unix_us
from transfer.imports import content
from transfer.readers.items import Post
from tweets import text
from tweets.models import TweetVersion


def restore(post: Post, tweet_id: int, upload_ids: Mapping[str, int | None]) -> None:
    """`upload_ids` has the post's files by name, with None for one that was refused."""
    releases.require(2)  # Release 1 would delete a tweet and leave its versions.
    TweetVersion.objects.bulk_create(
        TweetVersion(
            tweet_id=tweet_id,
            number=number,
            created_at=from_unix_us(version.created_ms * 1000),
            media=[
                {"id": upload_id, "alt_text": file.alt_text[: limits.MAX_ALT_TEXT]}
                for file in version.files
                if (upload_id := upload_ids.get(file.name))
            ],
            **content.of(version, text.normalize(version.text), {}),
        )
        for number, version in enumerate(post.versions)
    )
    removed = [upload_ids.get(file.name) for file in post.removed_files]
    unused = Attachment.objects.filter(id__in=list(filter(None, removed)), use=Use.UNUSED)
    unused.update(use=Use.HISTORY, tweet_id=tweet_id)
