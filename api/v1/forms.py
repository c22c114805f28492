"""Request bodies."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from api.v1.fields import Flag, Id, Text
from attachments import formats, limits
from tweets.drafts import MAX_CONTENT_WARNING

Form = serializers.Serializer[Any]


class ProfileEdit(Form):
    display_name = Text(max_length=50, required=False, allow_blank=True)
    bio = Text(max_length=160, required=False, allow_blank=True)
    protected = Flag(required=False)
    pinned_tweet_id = Id(required=False, allow_null=True)
    avatar_id = Id(required=False, allow_null=True, help_text="An upload, or null for the default.")
    header_id = Id(required=False, allow_null=True, help_text="An upload, or null for the default.")


class NewTweet(Form):
    text = Text(
        trim_whitespace=False,
        required=False,
        allow_blank=True,
        help_text="Up to 280 characters, weighted as on Twitter. With media, it may be empty.",
    )
    media_ids = serializers.ListField(
        child=Id(),
        required=False,
        allow_null=True,
        help_text="Uploads of yours: up to four images, or one GIF or video.",
    )
    reply_to = Id(required=False, allow_null=True)
    quote_of = Id(required=False, allow_null=True)
    content_warning = Text(
        max_length=MAX_CONTENT_WARNING, required=False, allow_null=True, allow_blank=True
    )
    sensitive = Flag(required=False)

    def validate_media_ids(self, ids: list[int] | None) -> list[int]:
        return ids or []


@extend_schema_field({"type": "string", "format": "binary"})
class File(serializers.FileField):
    default_error_messages = {
        "required": "Send the file as a part with this name and a file name.",
        "invalid": "This part must be a file, with a file name.",
        "empty": "The file is empty.",
    }


class NewMedia(Form):
    file = File(help_text=f"{formats.ACCEPTED}, recognised by its content.")
    alt_text = Text(max_length=limits.MAX_ALT_TEXT, required=False, allow_blank=True)
