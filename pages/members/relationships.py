"""Following, muting and blocking, and the rows of a list of people."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts import access
from accounts.cache import Profile, Viewer
from accounts.graph import edges, relationships
from accounts.graph.relationships import Relationship
from accounts.limits import FOLLOWING
from core import once
from core.errors import invalid
from pages import frame
from pages.session import Member

ACTIONS: dict[str, tuple[Callable[[int, int], None], str]] = {
    "follow": (edges.follow, ""),
    "unfollow": (edges.unfollow, ""),
    "mute": (edges.mute, "You have muted @{}."),
    "unmute": (edges.unmute, "You have unmuted @{}."),
    "block": (edges.block, "You have blocked @{}."),
    "unblock": (edges.unblock, "You have unblocked @{}."),
    "accept": (edges.accept_request, "@{} now follows you."),
    "reject": (edges.reject_request, "You have declined the request from @{}."),
}


class Row(NamedTuple):
    account: Profile
    relationship: Relationship | None  # None for a visitor, and for the viewer's own account.


def rows(viewer: Viewer, accounts: Sequence[Profile]) -> list[Row]:
    """For `{% account row %}`, in one query."""
    others = [each.id for each in accounts if viewer.id and each.id != viewer.id]
    found = {r.other_id: r for r in relationships.between(viewer.id, others)} if others else {}
    return [Row(each, found.get(each.id)) for each in accounts]


@once.exempt
@frame.member_action
def change(request: HttpRequest, member: Member, user_id: int) -> HttpResponse:
    account, name = access.profile(user_id), request.POST.get("do", "")
    if name not in ACTIONS:
        raise invalid("do", "There is no such button.")
    if name == "follow":
        member.spend(FOLLOWING)
    action, message = ACTIONS[name]
    action(member.id, account.id)
    back = frame.next_path(request, f"/@{account.username}")
    if not frame.is_partial(request):
        return frame.redirect(back, message.format(account.username))
    (row,) = rows(member.viewer, [account])
    return render(request, "pages/follow.html", {"row": row, "here": back})


@frame.member_page
def confirm_block(request: HttpRequest, member: Member, username: str) -> HttpResponse:
    """A block ends follows, which unblocking does not bring back."""
    account = access.profile_named(username)
    context = {"account": account, "back": frame.next_path(request, f"/@{account.username}")}
    return render(request, "pages/members/block.html", context)
