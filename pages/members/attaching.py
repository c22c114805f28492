"""The files of a tweet that is being written. Each is stored as soon as it arrives.

So a form that is refused keeps them, as ids, where a browser would have emptied its file input.
"""

from collections.abc import Sequence
from typing import Any

from django import forms
from django.http import HttpRequest, HttpResponse
from msgspec.structs import replace

from accounts.limits import UPLOADING
from attachments import limits, uploads
from attachments.media import Media
from core import once
from core.errors import Problem, invalid
from pages import frame
from pages.forms import Form, Text
from pages.members.addresses import ID
from pages.session import Member

MAX_BODY_BYTES = limits.MAX_VIDEO_BYTES + 2**19


class Ids(forms.Field):
    widget = forms.MultipleHiddenInput

    def to_python(self, value: Any) -> list[int]:
        return [found for found in map(ID.clean, value or ()) if found]


class Attachments(Form):
    media_ids = Ids(required=False)
    remove = forms.IntegerField(required=False)

    media_items: Sequence[Media] = ()

    def load_media(self, member: Member) -> None:
        """Those that the form lists, with the descriptions that were typed for them."""
        self.is_valid()
        ids = dict.fromkeys(self.cleaned_data.get("media_ids", ()))
        ids.pop(self.cleaned_data.get("remove"), None)
        found = uploads.get_many(member.id, list(ids)[: limits.MAX_PER_TWEET])
        self.media_items = [replace(each, alt_text=self._alt_text(each)) for each in found]
        if len(found) < len(ids):
            raise invalid("media_ids", "A file has expired. Attach it again, or go on without it.")

    def store_files(self, member: Member) -> None:
        for file in self.files.getlist("files"):
            if len(self.media_items) == limits.MAX_PER_TWEET:
                reason = f"A tweet has at most {limits.MAX_PER_TWEET} pictures."
                raise invalid("media_ids", f"{reason} {file.name} was left out.")
            member.spend(UPLOADING)
            try:
                self.media_items = [*self.media_items, uploads.store(member.id, file)]
            except Problem as problem:
                reason = " ".join([f"{file.name}:", *frame.reasons(problem)])
                raise invalid("media_ids", reason, code=problem.code) from None

    def _alt_text(self, item: Media) -> str:
        name = f"alt_{item.id}"
        return Text(strip=False).to_python(self.data.get(name, item.alt_text)).replace("\0", "")


@frame.takes_files(MAX_BODY_BYTES)
@once.exempt  # A refusal has the status 200 here, and must be tried again.
@frame.member_action
def attachments(request: HttpRequest, member: Member) -> HttpResponse:
    """The list of files alone, for the script that uploads each as it is chosen."""
    form = Attachments.of(request)
    with form.attempt():
        form.load_media(member)
        form.store_files(member)
    response = form.page(request, "pages/members/attachments.html", is_partial=True)
    response.status_code = 200  # Or htmx would drop the list, which holds the error.
    return response
