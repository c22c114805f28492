"""An account's page."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from accounts import access
from accounts.cache import Profile, Viewer
from accounts.preferences.models import Context
from core.paging.cursors import Kind, PageQuery
from pages import frame, previews, session
from pages.members import relationships
from timelines import authors
from tweets import filter_contexts, hydration, lists

TWEETS_A_PAGE = 20
TABS = {"": "Tweets", "media": "Media", "likes": "Likes"}


@frame.page
def profile(request: HttpRequest, username: str) -> HttpResponse:
    viewer = session.viewer_of(request)
    name = username.removesuffix(f"@{urlsplit(settings.BASE_URL).netloc}")
    account = access.profile_named(name)
    if account.username.lower() != name.lower():  # Not for good: the old name will be free again.
        return redirect(f"/@{account.username}")
    (row,) = relationships.rows(viewer, [account])
    context = {"preview": previews.of_profile(account), "account": account, "row": row}
    if access.is_open_to(viewer, account):
        tabs = {name: label for name, label in TABS.items() if viewer.id or name != "likes"}
        tab = only if (only := request.GET.get("only", "")) in tabs else ""
        context |= {"is_open": True, "tabs": tabs, "tab": tab}
        context |= _tweets(viewer, account, tab, request.GET.get("cursor"))
    return render(request, "pages/profile.html", context)


def _tweets(viewer: Viewer, account: Profile, tab: str, cursor: str | None) -> dict[str, object]:
    asked = PageQuery(Kind.LIKES if tab == "likes" else Kind.AUTHOR, cursor, TWEETS_A_PAGE)
    if tab == "likes":
        found = lists.liked_by(viewer, account.id, asked.bounds())
    else:
        wanted = (lambda tweet: bool(tweet.media)) if tab == "media" else None
        found = authors.read(viewer, account.id, asked.bounds(), wanted)
    pinned_ids = () if tab else account.pins
    pinned = [] if cursor else hydration.hydrate(viewer, pinned_ids)
    others = [each for each in found.items if each.tweet.id not in pinned_ids]
    return {
        "pinned": filter_contexts.apply(viewer, Context.ACCOUNT, pinned),
        "tweets": filter_contexts.apply(viewer, Context.ACCOUNT, others),
        "next_cursor": asked.cursor_at(found.next),
    }
