from typing import Any

from rest_framework import serializers

from accounts import pictures
from accounts.models import User
from tweets.links import tweet_url
from tweets.models import Tweet

NO_ENTITIES: dict[str, list[Any]] = {"mentions": [], "hashtags": [], "cashtags": [], "urls": []}


class UserSerializer(serializers.ModelSerializer):
    id = serializers.CharField()
    avatar_url = serializers.SerializerMethodField()
    header_url = serializers.SerializerMethodField()

    class Meta:
        model = User
        fields = (
            *("id", "username", "display_name", "bio", "avatar_url", "header_url", "verified"),
            *("protected", "created_at", "pinned_tweet_id", "follower_count", "following_count"),
            "tweet_count",
        )

    def get_avatar_url(self, user: User) -> str:
        return pictures.default_avatar_url()

    def get_header_url(self, user: User) -> str:
        return pictures.default_header_url()


class QuotedSerializer(serializers.ModelSerializer):
    """The context holds the page's counts and marks, so no tweet costs a query."""

    id = serializers.CharField()
    author = UserSerializer()
    reply_to = serializers.CharField(source="reply_to_id")
    conversation_id = serializers.CharField()

    class Meta:
        model = Tweet
        fields = (
            *("id", "text", "content_warning", "sensitive", "imported", "created_at", "author"),
            *("reply_to", "conversation_id"),
        )

    def to_representation(self, tweet: Tweet) -> dict[str, Any]:
        original = tweet.retweet_of_id or tweet.id
        names = ("like_count", "retweet_count", "reply_count", "quote_count")
        return {
            **super().to_representation(tweet),
            **dict(zip(names, self.context["counts"].get(original, (0, 0, 0, 0)), strict=True)),
            **{mark: original in ids for mark, ids in self.context["marks"].items()},
            "url": tweet_url(tweet.id),
            "entities": tweet.entities or NO_ENTITIES,
            "media": [],
        }


class OriginalSerializer(QuotedSerializer):
    quote_of = QuotedSerializer()

    class Meta(QuotedSerializer.Meta):
        fields = (*QuotedSerializer.Meta.fields, "quote_of")

    def to_representation(self, tweet: Tweet) -> dict[str, Any]:
        shown = super().to_representation(tweet)
        if tweet.quote_of and not self.context["may_see"](tweet.quote_of):
            shown["quote_of"] = {"id": str(tweet.quote_of_id), "unavailable": True}
        return shown


class TweetSerializer(OriginalSerializer):
    retweet_of = OriginalSerializer()

    class Meta(OriginalSerializer.Meta):
        fields = (*OriginalSerializer.Meta.fields, "retweet_of")
