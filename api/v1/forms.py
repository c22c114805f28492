"""Request bodies."""

from typing import Any

from django.core.validators import RegexValidator
from rest_framework import serializers

from accounts.models import USERNAME_PATTERN, USERNAME_RULE
from accounts.tokens import SCOPES
from api.v1.fields import Choice, Email, Flag, Id, Text
from tweets.drafts import MAX_CONTENT_WARNING

MAX_PASSWORD = 1024

Form = serializers.Serializer[Any]


class SignUp(Form):
    username = Text(validators=[RegexValidator(rf"^{USERNAME_PATTERN}$", USERNAME_RULE)])
    email = Email(max_length=254)
    password = Text(
        max_length=MAX_PASSWORD,
        trim_whitespace=False,
        help_text="At least 8 characters, and not a common password.",
    )


class SignIn(Form):
    username = Text(max_length=254)
    password = Text(max_length=MAX_PASSWORD, trim_whitespace=False)
    scopes = serializers.ListField(
        child=Choice(SCOPES), required=False, allow_empty=False, help_text="By default, all."
    )
    name = Text(
        max_length=100, required=False, allow_blank=True, help_text="Shown in the list of tokens."
    )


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
