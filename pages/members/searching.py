"""Searching tweets and people."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from accounts.cache import Viewer
from accounts.preferences.models import Context
from core import outages
from core.paging.cursors import Kind, PageQuery
from pages import frame, session
from pages.members import relationships
from search import engine, people, ranking, results
from tweets import filter_contexts

TABS = {"latest": "Latest", "top": "Top", "people": "People"}
_PAGE = "pages/members/search.html"


@frame.page
def search(request: HttpRequest) -> HttpResponse:
    typed, tab = request.GET.get("q", "").strip(), request.GET.get("type")
    if tab not in TABS:
        tab = "people" if typed.startswith("@") and " " not in typed else "latest"
    context: dict[str, object] = {"q": typed, "tab": tab, "tabs": TABS}
    try:
        if typed:
            context |= _find(session.viewer_of(request), typed, tab, request.GET.get("cursor"))
    except Exception as error:
        problem = outages.as_problem(error)
        context["errors"] = frame.reasons(problem)
        return frame.refused(render(request, _PAGE, context), problem)
    return render(request, _PAGE, context)


def _find(viewer: Viewer, typed: str, tab: str, cursor: str | None) -> dict[str, object]:
    asked = PageQuery(Kind[tab.upper()], cursor)
    if tab == "people":
        found = people.find(viewer, typed, asked.limit, asked.position(people.Rank))
        rows = relationships.rows(viewer, found.items)
        return {"rows": rows, "next_cursor": asked.cursor_at(found.next)}
    page = (
        results.top(viewer, typed, asked.limit, asked.position(ranking.Rank))
        if tab == "top"
        else results.latest(viewer, typed, asked.limit, asked.position(engine.Position))
    )
    tweets = filter_contexts.apply(viewer, Context.PUBLIC, page.items)
    return {"tweets": tweets, "next_cursor": asked.cursor_at(page.next)}
