"""The fields that several of the settings' forms have."""

from datetime import timedelta
from typing import Any

from django import forms

from accounts.auth import totp
from accounts.users import MAX_PASSWORD

# For a name or a code, which a phone must not correct.
VERBATIM = {"autocapitalize": "none", "spellcheck": "false"}
_SPANS = {
    "1 hour": timedelta(hours=1),
    "1 day": timedelta(days=1),
    "7 days": timedelta(days=7),
    "30 days": timedelta(days=30),
}


def password(label: str = "Your password", **options: Any) -> forms.CharField:
    purpose = options.pop("autocomplete", "current-password")
    widget = forms.PasswordInput({"autocomplete": purpose})
    return forms.CharField(
        label=label, max_length=MAX_PASSWORD, strip=False, widget=widget, **options
    )


def otp(label: str, **attributes: str) -> forms.CharField:
    widget = forms.TextInput({"autocomplete": "one-time-code", **VERBATIM, **attributes})
    return forms.CharField(label=label, max_length=totp.MAX_CODE, widget=widget)


def seconds(label: str, forever: str) -> forms.TypedChoiceField:
    """A length of time, where 0 has no end."""
    spans = [(int(span.total_seconds()), name) for name, span in _SPANS.items()]
    return forms.TypedChoiceField(label=label, choices=[(0, forever), *spans], coerce=int)
