"""The buttons under a tweet. Each names the state that it wants, so pressing twice is harmless."""

from collections.abc import Callable

from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.cache import Viewer
from accounts.limits import POSTING
from core import once
from core.errors import invalid
from pages import frame
from pages.forms import Form
from pages.members.addresses import tweet_id_of
from pages.session import Member
from tweets import bookmarks, hydration, likes, muting, pins, posting
from tweets.polls import voting
from tweets.polls.definition import MAX_OPTIONS

# Each with what to say, where the button itself does not show the result.
ACTIONS: dict[str, tuple[Callable[[Viewer, int], bool], str]] = {
    "like": (likes.like, ""),
    "unlike": (likes.unlike, ""),
    "retweet": (posting.retweet, ""),
    "unretweet": (posting.unretweet, ""),
    "bookmark": (bookmarks.add, ""),
    "unbookmark": (bookmarks.remove, ""),
    "pin": (pins.pin, "Pinned to your profile."),
    "unpin": (pins.unpin, "Unpinned."),
    "mute": (muting.mute, "You will get no notifications from this conversation."),
    "unmute": (muting.unmute, "This conversation is no longer muted."),
}


class Vote(Form):
    choices = forms.TypedMultipleChoiceField(
        choices=[(index, index) for index in range(MAX_OPTIONS)], coerce=int
    )


@once.exempt
@frame.member_action
def react(request: HttpRequest, member: Member, short_id: str) -> HttpResponse:
    tweet_id, name = tweet_id_of(short_id), request.POST.get("do", "")
    if name not in ACTIONS:
        raise invalid("do", "There is no such button.")
    if name == "retweet":
        member.spend(POSTING)
    action, message = ACTIONS[name]
    action(member.viewer, tweet_id)
    back = frame.next_path(request, f"/t/{short_id}")
    if not frame.is_partial(request):
        return frame.redirect(f"{back}#t-{short_id}", message)
    shown = hydration.visible_original(member.viewer, tweet_id)
    return render(request, "pages/reactions.html", {"shown": shown, "here": back})


@once.exempt
@frame.member_action
def vote(request: HttpRequest, member: Member, short_id: str) -> HttpResponse:
    tweet_id, back = tweet_id_of(short_id), frame.next_path(request, f"/t/{short_id}")
    if not (form := Vote.of(request)).is_valid():
        raise invalid("choices", "Choose an answer first.")
    voting.vote(member.viewer, tweet_id, form.cleaned_data["choices"])
    if not frame.is_partial(request):
        return frame.redirect(f"{back}#t-{short_id}")
    shown = hydration.visible_original(member.viewer, tweet_id)
    return render(request, "pages/poll.html", {"poll": shown.poll})
