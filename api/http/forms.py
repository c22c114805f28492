"""The request bodies that more than one API checks in the same way."""

from typing import Any

from django.conf import settings
from django.core.validators import RegexValidator
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from accounts.auth import totp
from accounts.models import (
    MAX_BIO,
    MAX_DISPLAY_NAME,
    MAX_FIELD_LENGTH,
    MAX_FIELDS,
    MAX_PINS,
    USERNAME_PATTERN,
    USERNAME_RULE,
)
from accounts.users import MAX_PASSWORD
from api.http.fields import (
    Email,
    Flag,
    Id,
    Language,
    Metadata,
    Text,
    Verbatim,
    Visibility,
    Whole,
    WhoMayQuote,
)
from attachments import formats, limits
from community.models import MAX_SIGN_UP_REASON
from community.signups.proof_of_work import MAX_PROOF
from tweets.drafts import MAX_CONTENT_WARNING
from tweets.polls import definition as polls

Form = serializers.Serializer[Any]

PASSWORD_RULE = "At least 8 characters, and not a common password."
OPTIONAL: dict[str, Any] = {"required": False, "allow_blank": True, "allow_null": True}


def username_field(**options: Any) -> Text:
    return Text(validators=[RegexValidator(rf"^{USERNAME_PATTERN}$", USERNAME_RULE)], **options)


def password_field(help_text: str = "Your present password.") -> Verbatim:
    return Verbatim(max_length=MAX_PASSWORD, trim_whitespace=False, help_text=help_text)


def otp_field(**options: Any) -> Text:
    return Text(max_length=totp.MAX_CODE, help_text=totp.ASK_FOR_CODE, **options)


class SignUp(Form):
    username = username_field()
    email = Email(max_length=254)
    password = password_field(PASSWORD_RULE)
    invite_code = Text(max_length=100, **OPTIONAL)
    agreement = Flag(
        required=False,
        allow_null=True,
        help_text="To the site's rules and terms. False is refused.",
    )
    reason = Text(
        max_length=MAX_SIGN_UP_REASON, help_text="For moderators, under approval.", **OPTIONAL
    )
    proof = Text(
        max_length=MAX_PROOF, help_text="The answer to /v1/site/challenge, if needed.", **OPTIONAL
    )


class ProfileField(Form):
    name = Text(max_length=MAX_FIELD_LENGTH)
    value = Text(max_length=MAX_FIELD_LENGTH, allow_blank=True)


class ProfileEdit(Form):
    display_name = Text(max_length=MAX_DISPLAY_NAME, required=False, allow_blank=True)
    bio = Text(max_length=MAX_BIO, required=False, allow_blank=True)
    # DRF takes declared fields off the class, so this does not hide its own `fields`.
    fields = serializers.ListField(  # type: ignore[assignment]
        child=ProfileField(), max_length=MAX_FIELDS, required=False
    )
    bot = Flag(required=False)
    metadata = Metadata()
    discoverable = Flag(required=False, help_text="False keeps you out of strangers' searches.")
    in_directory = Flag(required=False, help_text="True lists you, if you are `discoverable`.")
    protected = Flag(required=False)
    default_visibility = Visibility(
        source="default_audience", required=False, help_text="For a tweet that names none."
    )
    default_language = Language(help_text="For a tweet that names none.")
    default_quote_policy = WhoMayQuote(help_text="For a tweet that names none.")
    default_sensitive = Flag(required=False, help_text="For a tweet with media that does not say.")
    pinned_tweet_id = Id(required=False, allow_null=True, help_text="Replaces the newest pin.")
    pinned_tweet_ids = serializers.ListField(
        child=Id(), max_length=MAX_PINS, required=False, help_text="All pins, newest first."
    )
    avatar_id = Id(required=False, allow_null=True, help_text="An upload, or null for the default.")
    header_id = Id(required=False, allow_null=True, help_text="An upload, or null for the default.")

    def validate_fields(self, fields: list[dict[str, str]]) -> list[list[str]]:
        return [[field["name"], field["value"]] for field in fields]


class NewPoll(Form):
    options = serializers.ListField(
        child=Text(help_text=f"Up to {polls.MAX_OPTION_LENGTH} characters."),
        min_length=polls.MIN_OPTIONS,
        max_length=polls.MAX_OPTIONS,
    )
    expires_in = Whole(
        min_value=polls.MIN_SECONDS, max_value=polls.MAX_SECONDS, help_text="In seconds."
    )
    multiple = Flag(required=False, help_text="Whether a voter may choose several options.")
    hide_totals = Flag(required=False, help_text="Until it ends.")


class NewTweet(Form):
    text = Text(
        trim_whitespace=False,
        required=False,
        allow_blank=True,
        help_text=f"Up to {settings.MAX_TWEET_LENGTH} characters, weighted as on Twitter. "
        "With media, it may be empty.",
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
    visibility = Visibility(
        required=False, allow_null=True, help_text="By default, your `default_visibility`."
    )
    language = Language(help_text="Such as en or pt-BR. By default, your `default_language`.")
    quote_policy = WhoMayQuote(allow_null=True, help_text="Who may quote it, besides you.")
    poll = NewPoll(required=False, allow_null=True)
    metadata = Metadata()

    def validate_poll(self, poll: dict[str, Any] | None) -> polls.PollDraft | None:
        return polls.PollDraft(**poll) if poll else None

    def validate_media_ids(self, ids: list[int] | None) -> list[int]:
        return ids or []


class NewStatus(NewTweet):
    """On Mastodon's API, a content warning may take whatever room the text leaves."""

    content_warning = Text(**OPTIONAL)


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
