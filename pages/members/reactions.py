"""The buttons under a tweet. Each names the state that it wants, so pressing twice is harmless."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.cache import Viewer
from accounts.limits import POSTING
from core import once
from core.errors import invalid, not_found
from idgen import base62
from pages import frame
from pages.session import Member
from tweets import bookmarks, hydration, likes, muting, pins, posting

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


def tweet_id_of(short_id: str) -> int:
    if (tweet_id := base62.parse(short_id)) is None:
        raise not_found("tweet")
    return tweet_id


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
