"""Serializer fields that take only their own JSON type, where DRF's would convert."""

from datetime import UTC, datetime
from typing import Any

from django.utils.text import normalize_newlines
from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers
from rest_framework.fields import empty

from accounts.audiences import Audience, QuotePolicy
from api.http.parsing import ID_RULE, parse_id
from core import metadata
from core.text import languages

ID_SCHEMA = {"type": "string", "pattern": "^[0-9]{1,19}$", "example": "1860383419210817897"}


class Verbatim(serializers.CharField):
    """Refuses NUL and lone surrogates too, as every DRF `CharField` does."""

    default_error_messages = {"invalid": "This must be a string."}

    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str):
            self.fail("invalid")
        return super().to_internal_value(data)


class Text(Verbatim):
    """A line break becomes one character before the length is checked."""

    def to_internal_value(self, data: Any) -> str:
        return normalize_newlines(super().to_internal_value(data))


class Email(Text, serializers.EmailField):
    default_error_messages = {"invalid": "This must be an e-mail address."}


class Flag(serializers.BooleanField):
    default_error_messages = {"invalid": "This must be true or false."}

    def to_internal_value(self, data: Any) -> bool:
        if not isinstance(data, bool):
            self.fail("invalid")
        return data


class Number(serializers.FloatField):
    default_error_messages = {"invalid": "This must be a number."}

    def to_internal_value(self, data: Any) -> float:
        if type(data) not in (int, float):
            self.fail("invalid")
        return super().to_internal_value(data)


class Whole(serializers.IntegerField):
    default_error_messages = {"invalid": "This must be a whole number."}

    def to_internal_value(self, data: Any) -> int:
        if type(data) is not int:
            self.fail("invalid")
        return data


@extend_schema_field({"type": "string", "format": "date-time"})
class Moment(serializers.Field):  # type: ignore[type-arg]
    """To the millisecond, as times are shown. Without an offset, it is in UTC."""

    def to_internal_value(self, data: Any) -> datetime:
        try:
            moment = datetime.fromisoformat(data.upper() if isinstance(data, str) else "")
            moment = moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
        except (ValueError, OverflowError):
            raise serializers.ValidationError("Give a time such as 2030-01-31T18:00:00Z.") from None
        return moment.replace(microsecond=moment.microsecond // 1000 * 1000)


class Choice(serializers.ChoiceField):
    def to_internal_value(self, data: Any) -> str:
        if not isinstance(data, str) or data not in self.choices:
            # DRF's own message repeats the input, which may not be valid text.
            raise serializers.ValidationError(f"This must be one of: {', '.join(self.choices)}.")
        return data


class Seconds(Whole):
    """How long something lasts."""

    def __init__(self, at_most: int) -> None:
        help_text = "In seconds. 0 or null means for good."
        super().__init__(
            min_value=0, max_value=at_most, required=False, allow_null=True, help_text=help_text
        )


@extend_schema_field(ID_SCHEMA)
class Id(serializers.Field):  # type: ignore[type-arg]
    """A string, because JavaScript rounds numbers past 2^53."""

    def to_internal_value(self, data: Any) -> int:
        parsed = parse_id(data) if isinstance(data, str) else None
        if parsed is None:
            raise serializers.ValidationError(ID_RULE)
        return parsed


class Visibility(Choice):
    def __init__(self, **options: Any) -> None:
        super().__init__([each.value for each in Audience], **options)

    def to_internal_value(self, data: Any) -> Audience:
        return Audience(super().to_internal_value(data))


class WhoMayQuote(Choice):
    def __init__(self, **options: Any) -> None:
        super().__init__([each.value for each in QuotePolicy], required=False, **options)

    def to_internal_value(self, data: Any) -> QuotePolicy:
        return QuotePolicy(super().to_internal_value(data))


class Language(Text):
    """Optional. Null and blank both become blank."""

    def __init__(self, **options: Any) -> None:
        super().__init__(required=False, allow_blank=True, allow_null=True, **options)

    def run_validation(self, data: Any = empty) -> Any:
        written = super().run_validation(data)
        if tag := languages.parse(written or ""):
            return tag
        if written:
            raise serializers.ValidationError(languages.RULE)
        return ""


@extend_schema_field({"type": "object", "additionalProperties": {}})
class Metadata(serializers.Field):  # type: ignore[type-arg]
    """Optional. It becomes the text that is stored, which is blank for null."""

    def __init__(self) -> None:
        help_text = f"Your app's own data, shown to whoever sees the rest. {metadata.RULE}"
        super().__init__(required=False, allow_null=True, help_text=help_text)

    def run_validation(self, data: Any = empty) -> Any:
        return super().run_validation(data) or ""

    def to_internal_value(self, data: Any) -> str:
        try:
            return metadata.to_stored(data)
        except ValueError as error:
            raise serializers.ValidationError(str(error)) from None
