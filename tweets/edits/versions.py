"""The versions that edits have replaced. The present one is the tweet itself."""

from collections.abc import Collection, Mapping, Sequence

from attachments import media, uses
from attachments.media import Media
from core.errors import Code, Problem
from tweets.models import Tweet, TweetVersion

MAX_EDITS = 20


def media_of(tweet_id: int) -> list[Media]:
    return [media.of(each) for each in uses.by_tweet([tweet_id])[tweet_id]]


def snapshot(tweet: Tweet, shown: Sequence[Media]) -> TweetVersion:
    """The tweet as it stands, not yet saved. Call it under the author's lock."""
    return TweetVersion(
        tweet_id=tweet.id,
        number=TweetVersion.objects.filter(tweet_id=tweet.id).count(),
        created_at=tweet.edited_at or tweet.created_at,
        media=[{"id": each.id, "alt_text": each.alt_text} for each in shown],
        **tweet.content,
    )


def keep(version: TweetVersion) -> None:
    if version.number >= MAX_EDITS:
        raise Problem(Code.INVALID_INPUT, f"A tweet can be edited at most {MAX_EDITS} times.")
    version.save(force_insert=True)


def by_tweet(tweet_ids: Collection[int]) -> Mapping[int, list[TweetVersion]]:
    """Oldest first. A tweet that was never edited has no entry."""
    found: dict[int, list[TweetVersion]] = {}
    for each in TweetVersion.objects.filter(tweet_id__in=tweet_ids).order_by("number"):
        found.setdefault(each.tweet_id, []).append(each)
    return found


def erase(tweet_ids: Collection[int]) -> None:
    TweetVersion.objects.filter(tweet_id__in=tweet_ids).delete()
