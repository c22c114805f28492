"""The base of the pages' forms. `{{ form }}` draws one, with its help and its errors."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self

from django import forms
from django.core.exceptions import NON_FIELD_ERRORS
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

import core.forms
from core import outages
from core.errors import Problem
from pages import frame


class Text(core.forms.Text):
    def widget_attrs(self, widget: forms.Widget) -> dict[str, Any]:
        return {**super().widget_attrs(widget), "dir": "auto"}


class Form(forms.Form):
    template_name = "pages/form.html"
    problem: Problem | None = None

    @classmethod
    def of(cls, request: HttpRequest, **options: Any) -> Self:
        """Bound if the request is a POST."""
        sent = (request.POST, request.FILES) if request.method == "POST" else ()
        return cls(*sent, label_suffix="", **options)  # type: ignore[misc]

    @contextmanager
    def attempt(self, **renamed: str) -> Iterator[None]:
        """Show a service's refusal, a rate limit or an outage on the form, beside its field.

        `renamed` gives this form's name for a field that the service calls something else.
        """
        try:
            yield
        except Exception as error:
            problem = self.problem = outages.as_problem(error)
            for named, reasons in (problem.errors or {"": frame.reasons(problem)}).items():
                field = renamed.get(named, named)
                for reason in reasons:
                    self.add_error(field if field in self.fields else NON_FIELD_ERRORS, reason)

    def page(self, request: HttpRequest, template: str, **context: object) -> HttpResponse:
        """The form's page, with the status of its refusal if there was one."""
        status = 400 if self.errors else 200
        response = render(request, template, {"form": self, **context}, status=status)
        return frame.refused(response, self.problem) if self.problem else response
