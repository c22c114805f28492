"""Reporting a tweet or an account."""

from typing import Any, cast

from django import forms
from django.http import HttpRequest, HttpResponse

from accounts import access
from community.site import cache
from moderation import reports
from moderation.models import MAX_COMMENT, Reason
from pages import frame
from pages.forms import Form, Text
from pages.members.addresses import tweet_id_of
from pages.session import Member
from tweets import hydration

REASONS = {
    Reason.SPAM: "Spam, or a scam",
    Reason.ABUSE: "Abuse or harassment",
    Reason.ILLEGAL: "Something illegal",
    Reason.OTHER: "Something else",
}


class NewReport(Form):
    reason = forms.ChoiceField(
        choices=list(REASONS.items()), widget=forms.RadioSelect, label="What is wrong?"
    )
    rule_ids = forms.TypedMultipleChoiceField(
        coerce=int,
        required=False,
        widget=forms.CheckboxSelectMultiple,
        label="Does it break a rule?",
    )
    comment = Text(
        required=False,
        max_length=MAX_COMMENT,
        widget=forms.Textarea({"rows": 4}),
        label="Anything that the moderators should know",
        help_text="The account is not told who reported it.",
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        if rules := [(rule.id, rule.text) for rule in cache.current().rules]:
            cast(forms.ChoiceField, self.fields["rule_ids"]).choices = rules
        else:
            del self.fields["rule_ids"]


@frame.member_form
def tweet(request: HttpRequest, member: Member, short_id: str) -> HttpResponse:
    shown = hydration.visible_original(member.viewer, tweet_id_of(short_id))
    target = {"tweet_id": shown.tweet.id}
    return _report(request, member, target, f"/t/{short_id}", shown=shown, account=shown.author)


@frame.member_form
def account(request: HttpRequest, member: Member, username: str) -> HttpResponse:
    found = access.profile_named(username)
    return _report(request, member, {"user_id": found.id}, f"/@{found.username}", account=found)


def _report(
    request: HttpRequest, member: Member, target: dict[str, Any], page: str, **context: object
) -> HttpResponse:
    form, back = NewReport.of(request), frame.next_path(request, page)
    if form.is_valid():
        with form.attempt():
            reports.file(member.viewer, **target | form.cleaned_data)
            return frame.redirect(back, "Thank you. The moderators have your report.")
    return form.page(request, "pages/members/report.html", back=back, **context)
