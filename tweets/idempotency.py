"""`Idempotency-Key`: a post that is sent again makes no second tweet."""

import hashlib
from dataclasses import replace
from datetime import timedelta

import msgspec
from django.db.models.functions import Now

from core import sql
from core.errors import Code, Problem
from tweets.drafts import Draft
from tweets.models import IdempotencyKey, Tweet
from tweets.store import lookups

LIFETIME = timedelta(hours=24)
_PURGE_BATCH = 10_000

_FIND = sql.Prepared("""
    SELECT tweet_id, fingerprint FROM tweets_idempotencykey
    WHERE user_id = %(user)s AND key = %(key)s AND created_at > statement_timestamp() - %(lifetime)s
""")
# The conflict is with an expired use of the key that is not yet purged.
_REMEMBER = sql.Prepared("""
    INSERT INTO tweets_idempotencykey (user_id, key, tweet_id, fingerprint)
    VALUES (%(user)s, %(key)s, %(tweet)s, %(digest)s)
    ON CONFLICT (user_id, key) DO UPDATE SET tweet_id = excluded.tweet_id,
        fingerprint = excluded.fingerprint, created_at = excluded.created_at
""")


def earlier_tweet(user_id: int, key: str | None, draft: Draft) -> Tweet | None:
    """The tweet that this key has already made."""
    if key is None:
        return None
    if not (found := sql.named(_FIND, user=user_id, key=key, lifetime=LIFETIME)):
        return None
    (used,) = found
    if (tweet := lookups.get_live(used.tweet_id)) is None:
        raise Problem(Code.IDEMPOTENCY_CONFLICT, "This Idempotency-Key's tweet has been deleted.")
    if used.fingerprint != fingerprint(draft) and not _was_sent_to_release_1(
        draft, tweet, used.fingerprint
    ):
        raise Problem(Code.IDEMPOTENCY_CONFLICT, "This Idempotency-Key was used with another body.")
    return tweet


def remember(key: str, draft: Draft, tweet: Tweet) -> None:
    sql.execute(_REMEMBER, user=tweet.author_id, key=key, tweet=tweet.id, digest=fingerprint(draft))


def forget_text(tweet: Tweet) -> None:
    """When it is deleted: the fingerprint could confirm a guess at what it said."""
    IdempotencyKey.objects.filter(tweet=tweet).update(fingerprint="")


def purge_expired() -> None:
    expired = IdempotencyKey.objects.filter(created_at__lte=Now() - LIFETIME)
    expired.filter(id__in=expired.values("id")[:_PURGE_BATCH]).delete()


def fingerprint(draft: Draft) -> str:
    # Without defaults, so that a field added later leaves stored fingerprints as they are.
    given = {name: value for name, value in msgspec.to_builtins(draft).items() if value}
    given.pop("is_from_mastodon_app", None)
    return hashlib.sha256(msgspec.json.encode(given, order="sorted")).hexdigest()


def _was_sent_to_release_1(draft: Draft, tweet: Tweet, stored: str) -> bool:
    """It left out of its fingerprints the visibility, language and quote policy that apps send."""
    bare = replace(draft, visibility=None, language="", quote_policy=None)
    return draft.visibility in (None, tweet.audience) and stored == fingerprint(bare)
