"""Editing and deleting one's own tweets, and anyone's earlier versions."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.limits import POSTING
from core.errors import Code, Problem
from pages import frame, session
from pages.members.addresses import tweet_id_of
from pages.members.attaching import MAX_BODY_BYTES
from pages.members.composing import Words
from pages.session import Member
from tweets import hydration, posting
from tweets.edits import editing, history
from tweets.hydration import ShownTweet


@frame.takes_files(MAX_BODY_BYTES)
@frame.member_form
def edit(request: HttpRequest, member: Member, short_id: str) -> HttpResponse:
    if request.method != "POST":
        tweet = _own(member, short_id).tweet
        initial = {name: getattr(tweet, name) for name in ("text", "content_warning", "sensitive")}
        form = Words.of(request, initial=initial)
        form.media_items = tweet.media
    else:
        tweet_id, form = tweet_id_of(short_id), Words.of(request)
        with form.attempt():
            if form.is_ready(member):
                member.spend(POSTING)
                alt_texts = {each.id: {"alt_text": each.alt_text} for each in form.media_items}
                change = editing.Edit(**form.words(), descriptions=alt_texts)
                editing.edit(member.viewer, tweet_id, change)
                return form.sent(f"/t/{short_id}", "Your tweet is saved.")
    return form.page(request, "pages/members/edit.html", verb="Save")


@frame.member_form
def delete(request: HttpRequest, member: Member, short_id: str) -> HttpResponse:
    if request.method != "POST":
        context = {"shown": _own(member, short_id), "back": frame.next_path(request, "/home")}
        return render(request, "pages/members/delete.html", context)
    posting.delete(member.viewer, tweet_id_of(short_id))
    back = frame.next_path(request, "/home")
    is_gone_too = back.startswith((f"/t/{short_id}", "/conversations/"))
    return frame.redirect("/home" if is_gone_too else back, "Your tweet is deleted.")


@frame.page
def history_page(request: HttpRequest, short_id: str) -> HttpResponse:
    versions = history.read(session.viewer_of(request), tweet_id_of(short_id))
    return render(request, "pages/members/history.html", {"versions": versions})


def _own(member: Member, short_id: str) -> ShownTweet:
    """For showing the form. The services decide when it is sent."""
    shown = hydration.visible_original(member.viewer, tweet_id_of(short_id))
    if shown.author.id != member.id:
        raise Problem(Code.NOT_OWNER, "Only its author can change a tweet.")
    return shown
