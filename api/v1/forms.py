"""Request bodies."""

from typing import Any

from rest_framework import serializers

from api.v1.fields import Flag, Id, Text
from tweets.drafts import MAX_CONTENT_WARNING

Form = serializers.Serializer[Any]


class ProfileEdit(Form):
    display_name = Text(max_length=50, required=False, allow_blank=True)
    bio = Text(max_length=160, required=False, allow_blank=True)
    protected = Flag(required=False)
    pinned_tweet_id = Id(required=False, allow_null=True)


class NewTweet(Form):
    text = Text(trim_whitespace=False, help_text="Up to 280 characters, weighted as on Twitter.")
    media_ids = serializers.ListField(
        child=Id(),
        required=False,
        allow_null=True,
        help_text="Must be empty: there are no uploads.",
    )
    reply_to = Id(required=False, allow_null=True)
    quote_of = Id(required=False, allow_null=True)
    content_warning = Text(
        max_length=MAX_CONTENT_WARNING, required=False, allow_null=True, allow_blank=True
    )
    sensitive = Flag(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if attrs.pop("media_ids", None):
            raise serializers.ValidationError({"media_ids": "This server takes no media."})
        return attrs
