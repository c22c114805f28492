"""A browser counts a line break as one character, and sends two."""

from django import forms
from django.urls import get_resolver


def subclasses(base):
    for each in base.__subclasses__():
        yield from (each, *subclasses(each))


def test_no_text_area_counts_a_line_break_twice():
    assert get_resolver().url_patterns  # Imports every page's form, and the admin's.
    limited = {
        f"{form.__module__}.{form.__name__}.{name}": field.to_python("a\r\nb")
        for form in subclasses(forms.Form)
        for name, field in form.base_fields.items()
        if isinstance(field.widget, forms.Textarea) and getattr(field, "max_length", None)
    }
    assert "moderation.admin.decisions.DecisionForm.reason" in limited
    assert [name for name, read in limited.items() if read != "a\nb"] == []
