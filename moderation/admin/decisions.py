"""The admin's actions on a row, offered both on its page and for a bulk selection."""

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, Generic, TypeVar, cast

from django import forms
from django.http import HttpRequest

from accounts.models import User
from core.errors import Problem
from core.forms import Text
from moderation import actions, effects
from moderation.models import MAX_REASON, Case

T = TypeVar("T")

_FOR_GOOD = "for good"
_SPANS = {f"{days} day{'s' * (days > 1)}": timedelta(days) for days in (1, 3, 7, 30, 90, 365)}


@dataclass(frozen=True, slots=True)
class Submission:
    """What the moderator entered in the form."""

    moderator: User
    reason: str
    lasts: timedelta | None


@dataclass(frozen=True, slots=True)
class Decision(Generic[T]):
    name: str
    label: str
    explanation: str
    # Called once for each group of rows with the same `group_by`, which by default is each row.
    run: Callable[[Submission, list[T]], object]
    group_by: Callable[[T], Hashable] = id
    # Whether a row's page offers it. The service may still refuse.
    applies_to: Callable[[T], bool] = lambda row: True
    # What the moderator should know about a row once it is done.
    caveat: Callable[[T], str] = lambda row: ""
    needs_reason: bool = True
    is_timed: bool = False
    for_superusers: bool = False


def calling(
    service: Callable[[User, T, str], object], label: str, explanation: str, **options: Any
) -> Decision[T]:
    """A decision that calls `service(moderator, row, reason)`. Its name is the label's verb."""

    def run(given: Submission, rows: list[T]) -> None:
        service(given.moderator, rows[0], given.reason)

    return Decision(label.split()[0].lower(), label, explanation, run, **options)


class DecisionForm(forms.Form):
    action = forms.ChoiceField(error_messages={"required": "Choose what to do."})
    lasts = forms.ChoiceField(
        label="Length of suspension",
        choices=[(span, span) for span in (*_SPANS, _FOR_GOOD)],
        initial="7 days",
        required=False,
    )
    reason = Text(max_length=MAX_REASON, required=False, widget=forms.Textarea({"rows": 3}))

    def __init__(self, decisions: Sequence[Decision[Any]], data: Any = None) -> None:
        super().__init__(data)
        self.decisions = decisions
        cast(forms.ChoiceField, self.fields["action"]).choices = [
            (each.name, each.label) for each in decisions
        ]
        if not any(each.is_timed for each in decisions):
            del self.fields["lasts"]

    @property
    def needs_reason(self) -> bool:
        return all(each.needs_reason for each in self.decisions)

    @property
    def chosen(self) -> Decision[Any]:
        return next(each for each in self.decisions if each.name == self.cleaned_data["action"])

    def clean(self) -> None:
        if self.errors:
            return
        if self.chosen.needs_reason and not self.cleaned_data["reason"]:
            self.add_error("reason", "Give a reason.")
        if self.chosen.is_timed and not self.cleaned_data["lasts"]:
            self.add_error("lasts", "Say for how long.")

    def submission(self, request: HttpRequest) -> Submission:
        lasts = _SPANS.get(self.cleaned_data.get("lasts", _FOR_GOOD))
        return Submission(moderator_of(request), self.cleaned_data["reason"], lasts)


def still_in_force(case: Case) -> str:
    """The caveat of an undo."""
    holding = "; ".join(map(actions.describe, effects.in_force(case.account_id, case.tweet_id)))
    return holding and f"Still in force on @{case.account.username}: {holding}."


def moderator_of(request: HttpRequest) -> User:
    return cast(User, request.user)


def explain(problem: Problem) -> str:
    """The problem's messages, without the API's field names."""
    messages = [text for texts in (problem.errors or {}).values() for text in texts]
    return " ".join(messages) or problem.detail
