"""Fields for the HTML forms of the pages and the admin."""

from typing import Any

from django import forms
from django.utils.text import normalize_newlines


class Text(forms.CharField):
    """Browsers count a line break as one character, and send it as two."""

    def to_python(self, value: Any) -> str:
        return normalize_newlines(super().to_python(value) or "")
