"""Writing a tweet, a reply, a quote or a message."""

import secrets
from typing import Any
from urllib.parse import urlencode

from django import forms
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts import access
from accounts.audiences import Audience
from accounts.limits import POSTING
from accounts.models import User
from attachments import uploads
from core import once
from idgen import base62
from pages import frame
from pages.forms import Text
from pages.members.addresses import id_in
from pages.members.attaching import MAX_BODY_BYTES, Attachments
from pages.session import Member
from tweets import hydration, idempotency, posting, text, visibility
from tweets.drafts import MAX_CONTENT_WARNING, Draft
from tweets.html import spans_of
from tweets.hydration import ShownTweet
from tweets.polls.definition import MAX_OPTIONS, PollDraft

AUDIENCES = {
    Audience.PUBLIC: "Everyone",
    Audience.UNLISTED: "Unlisted",
    Audience.FOLLOWERS: "Followers",
    Audience.MENTIONED: "Mentioned only",
}
DURATIONS = {300: "5 minutes", 3600: "1 hour", 86400: "1 day", 259200: "3 days", 604800: "7 days"}
_PAGE = "pages/members/compose.html"
_OPTIONS = [f"option_{number}" for number in range(1, MAX_OPTIONS + 1)]


class Words(Attachments):
    """What an edit can change too."""

    key = forms.RegexField(r"\A[\w-]{1,40}\Z", initial=lambda: secrets.token_urlsafe(12))
    text = Text(required=False)
    content_warning = Text(
        required=False,
        label="Content warning",
        help_text=f"The tweet is folded behind it. Up to {MAX_CONTENT_WARNING} characters.",
    )
    sensitive = forms.BooleanField(required=False, label="Mark the media as sensitive")

    @property
    def room(self) -> int:
        return room_after(self["text"].value() or "")

    def is_ready(self, member: Member) -> bool:
        """Take its files in. False if that is all that was asked for, or something is wrong."""
        self.load_media(member)
        self.store_files(member)
        return self.is_valid() and "attach" not in self.data and "remove" not in self.data

    def words(self) -> dict[str, Any]:
        typed = {name: self.cleaned_data[name] for name in ("text", "content_warning", "sensitive")}
        return typed | {"media_ids": [each.id for each in self.media_items]}

    def sent(self, path: str, message: str) -> HttpResponse:
        """The fragment tells the script to drop its copy of the draft."""
        return frame.redirect(f"{path}#sent-{self.cleaned_data['key']}", message)


class NewTweet(Words):
    visibility = forms.TypedChoiceField(choices=list(AUDIENCES.items()), coerce=Audience)
    poll = forms.Field(required=False)  # Only a place for the service's errors.
    expires_in = forms.TypedChoiceField(
        choices=list(DURATIONS.items()), coerce=int, initial=86400, label="Ends after"
    )
    multiple = forms.BooleanField(required=False, label="Allow several choices")

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        for number, name in enumerate(_OPTIONS, 1):
            self.fields[name] = Text(required=False, label=f"Choice {number}")

    @property
    def options(self) -> list[forms.BoundField]:
        return [self[name] for name in _OPTIONS]

    @property
    def has_poll(self) -> bool:
        return any(each.value() for each in self.options)

    def draft(self, **links: Any) -> Draft:
        fields = self.cleaned_data
        options = [fields[name] for name in _OPTIONS if fields[name]]
        poll = PollDraft(
            options=options, expires_in=fields["expires_in"], multiple=fields["multiple"]
        )
        chosen = {"visibility": fields["visibility"], "poll": poll if options else None}
        return Draft(**self.words() | chosen | links)


def room_after(typed: str) -> int:
    """By the count that posting goes by. Text too long to scan is counted in code points."""
    limit, typed = settings.MAX_TWEET_LENGTH, typed.replace("\r\n", "\n").strip()
    is_huge = len(typed) > text.max_code_points(limit)
    return limit - (len(typed) if is_huge else text.weighted_length(typed))


def inline(member: Member, parent: ShownTweet | None = None, back: str = "") -> dict[str, Any]:
    """The context of `composer.html`, for a page that has it above or below its tweets."""
    query = {"reply_to": parent and parent.tweet.id, "next": back}
    query = {name: value for name, value in query.items() if value}
    return {
        "form": NewTweet(initial=_initial(member, parent), label_suffix=""),
        "action": f"/compose?{urlencode(query)}".removesuffix("?"),
        "verb": "Reply" if parent else "Post",
    }


@frame.takes_files(MAX_BODY_BYTES)
@frame.member_form
def compose(request: HttpRequest, member: Member) -> HttpResponse:
    links = {name: id_in(request, name) for name in ("reply_to", "quote_of")}
    context: dict[str, Any] = {"verb": "Reply" if links["reply_to"] else "Post"}
    if request.method != "POST":
        for name, tweet_id in links.items():
            context[name] = tweet_id and hydration.visible_original(member.viewer, tweet_id)
        initial = _initial(member, context["reply_to"], request.GET.get("to"))
        return NewTweet.of(request, initial=initial).page(request, _PAGE, **context)
    form = NewTweet.of(request)
    with form.attempt():
        for name, tweet_id in links.items():
            context[name] = tweet_id and hydration.tweet_or_gone(member.viewer, tweet_id)
        if form.is_ready(member):
            return _post(request, member, form, form.draft(**links))
    return form.page(request, _PAGE, **context)


@once.exempt
@frame.member_action
def length(request: HttpRequest, member: Member) -> HttpResponse:
    room = room_after(request.POST.get("text", ""))
    return render(request, "pages/members/room.html", {"room": room})


def _post(request: HttpRequest, member: Member, form: NewTweet, draft: Draft) -> HttpResponse:
    member.spend(POSTING)
    for item in form.media_items:
        uploads.describe(member.id, item.id, alt_text=item.alt_text)
    # An outage can hide a post that was stored. The same draft, sent again, then finds it.
    key = f"{form.cleaned_data['key']} {idempotency.fingerprint(draft)}"
    tweet_id = posting.post(member.viewer, draft, idempotency_key=key)
    own_page = f"/t/{base62.encode(tweet_id)}"
    if draft.visibility is Audience.MENTIONED:
        mentioned = hydration.visible_tweet(member.viewer, tweet_id).tweet.mentioned
        if set(mentioned) <= {member.id}:
            return form.sent(own_page, "Only you can see this, because it mentions nobody else.")
        return form.sent(frame.next_path(request, own_page), "Your message is sent.")
    return form.sent(own_page if draft.reply_to else "/home", "Your tweet is posted.")


def _initial(member: Member, parent: ShownTweet | None, to: str | None = None) -> dict[str, Any]:
    defaults = User.objects.values_list("default_audience", "default_sensitive")
    usual, is_sensitive = defaults.get(id=member.id)
    return {"sensitive": is_sensitive} | _addressing(member, Audience(usual), parent, to)


def _addressing(
    member: Member, audience: Audience, parent: ShownTweet | None, to: str | None
) -> dict[str, Any]:
    if to is not None:
        name = access.profile_named(to).username if to else ""
        return {"text": f"@{name} " if name else "@", "visibility": Audience.MENTIONED}
    if parent is None:
        return {"visibility": audience}
    # A reply starts out no wider than what it answers, to the same people, behind its warning.
    theirs = visibility.audience_of(parent.tweet, parent.author)
    named = [int(each.user_id) for each in spans_of(parent.tweet.entities).mentions]
    people = access.profiles([each for each in (parent.author.id, *named) if each != member.id])
    return {
        "text": "".join(f"@{each.username} " for each in people),
        "visibility": theirs if audience.is_wider_than(theirs) else audience,
        "content_warning": parent.tweet.content_warning,
    }
