"""Editing the profile, and who sees the account's tweets."""

from copy import copy
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse

from accounts import models, pictures
from accounts.audiences import Audience, QuotePolicy
from accounts.limits import UPLOADING
from attachments import files, uploads
from attachments.limits import MAX_IMAGE_BYTES
from core.paging.bounds import TOP
from core.text import languages
from pages import frame
from pages.forms import Form, Text
from pages.session import Member
from pages.settings.fields import VERBATIM
from tweets import profiles

_PICTURES = ("avatar", "header")
_AS_TYPED = (
    *("display_name", "bio", "bot", "protected", "discoverable", "in_directory"),
    *("default_audience", "default_language", "default_quote_policy", "default_sensitive"),
)
_PAIRS = [(f"name_{at}", f"value_{at}") for at in range(1, models.MAX_FIELDS + 1)]
_AUDIENCES = {
    Audience.PUBLIC: "Everyone",
    Audience.UNLISTED: "Everyone, but not in search or public timelines",
    Audience.FOLLOWERS: "Followers",
    Audience.MENTIONED: "Only those mentioned",
}
_QUOTERS = {
    QuotePolicy.PUBLIC: "Everyone",
    QuotePolicy.FOLLOWERS: "Followers",
    QuotePolicy.NOBODY: "Only me",
}


def _picture(label: str, help_text: str) -> forms.FileField:
    widget = forms.FileInput({"accept": "image/*"})
    return forms.FileField(label=label, help_text=help_text, widget=widget)


class Profile(Form):
    display_name = Text(label="Name", max_length=models.MAX_DISPLAY_NAME)
    bio = Text(
        max_length=models.MAX_BIO,
        widget=forms.Textarea({"rows": 3}),
        help_text=f"Up to {models.MAX_BIO} characters.",
    )
    avatar = _picture("Profile picture", f"Square, and up to {MAX_IMAGE_BYTES // 2**20} MB.")
    header = _picture("Header", "About three times as wide as it is high.")
    remove_avatar = forms.BooleanField(label="Remove the profile picture")
    remove_header = forms.BooleanField(label="Remove the header")
    # A page cannot fill in a file, so one that came with a refused form is kept as an upload.
    avatar_id = forms.IntegerField(min_value=1, max_value=TOP, widget=forms.HiddenInput)
    header_id = forms.IntegerField(min_value=1, max_value=TOP, widget=forms.HiddenInput)
    protected = forms.BooleanField(
        label="Protect my account",
        help_text="You approve each new follower, and only followers see your tweets. "
        "Turning this off shows your earlier public tweets to everyone.",
    )
    discoverable = forms.BooleanField(label="Let strangers find me by searching")
    in_directory = forms.BooleanField(label="List me in this site's directory")
    bot = forms.BooleanField(label="This account is automated")
    default_audience = forms.ChoiceField(label="Who sees a new tweet", choices=_AUDIENCES)
    default_quote_policy = forms.ChoiceField(label="Who can quote a new tweet", choices=_QUOTERS)
    default_sensitive = forms.BooleanField(label="Mark my pictures and videos as sensitive")
    default_language = forms.CharField(
        label="Language of new tweets",
        help_text="A code such as en or pt-BR, or nothing.",
        widget=forms.TextInput(VERBATIM),
    )

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.data = copy(self.data)  # One that can be changed.
        for at, pair in enumerate(_PAIRS, start=1):
            for name, label in zip(pair, (f"Field {at}: name", f"Field {at}: value"), strict=True):
                self.fields[name] = Text(label=label, max_length=models.MAX_FIELD_LENGTH)
        for name, field in self.fields.items():
            field.required = isinstance(field, forms.ChoiceField)
            # Only what was changed here is saved, so an old tab undoes nothing done elsewhere.
            field.show_hidden_initial = name in self.initial
            field.widget.attrs.pop("maxlength", None)  # A browser counts an emoji as two.

    def clean_default_language(self) -> str:
        typed = self.cleaned_data["default_language"]
        if typed and not languages.parse(typed):
            raise forms.ValidationError(languages.RULE)
        return languages.parse(typed) or ""

    def pairs(self) -> list[tuple[forms.BoundField, forms.BoundField]]:
        return [(self[name], self[value]) for name, value in _PAIRS]

    def changes(self) -> dict[str, Any]:
        given, changed = self.cleaned_data, set(self.changed_data)
        changes = {name: given[name] for name in _AS_TYPED if name in changed}
        if any(changed.intersection(pair) for pair in _PAIRS):
            typed = [[given[name], given[value]] for name, value in _PAIRS]
            changes["fields"] = [pair for pair in typed if any(pair)]
        for use in _PICTURES:
            if given[f"remove_{use}"] and not given[use]:
                changes[f"{use}_id"] = None
            elif given[f"{use}_id"]:
                changes[f"{use}_id"] = given[f"{use}_id"]
        return changes


@frame.takes_files(len(_PICTURES) * MAX_IMAGE_BYTES + 2**20)
@frame.member_form
def edit(request: HttpRequest, member: Member) -> HttpResponse:
    form = Profile.of(request, initial=_present(member))
    if form.is_bound:
        form.full_clean()
        for use in _PICTURES:
            _keep_picture(form, member, use)
    if form.is_valid():
        with form.attempt():
            profiles.edit(member.viewer, **form.changes())
            return frame.redirect(request.path, "Your profile is saved.")
    shown = {
        "avatar": _waiting(form, member, "avatar") or pictures.avatar_url(member.profile),
        "header": _waiting(form, member, "header") or pictures.header_url(member.profile),
    }
    return form.page(request, "pages/settings/profile.html", **shown)


def _present(member: Member) -> dict[str, Any]:
    user = models.User.objects.get(id=member.id)
    present = {name: getattr(user, name) for name in _AS_TYPED}
    for at, pair in enumerate(_PAIRS):
        present.update(zip(pair, user.fields[at] if user.fields[at:] else ("", ""), strict=True))
    return present


def _keep_picture(form: Profile, member: Member, use: str) -> None:
    if sent := form.cleaned_data.get(use):
        with form.attempt(file=use):
            member.spend(UPLOADING)
            stored = uploads.store(member.id, sent)
            form.cleaned_data[f"{use}_id"] = form.data[f"{use}_id"] = stored.id  # type: ignore[index]


def _waiting(form: Profile, member: Member, use: str) -> str:
    """The address of a picture that is not saved yet. One that cannot be saved is dropped."""
    name = f"{use}_id"
    if name in form.errors:
        form.data[name] = ""  # type: ignore[index]
    if not form.is_bound or not (upload_id := form.cleaned_data.get(name)):
        return ""
    return next((files.url(each.preview) for each in uploads.get_many(member.id, [upload_id])), "")
