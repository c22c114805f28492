import time

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from core.paging.bounds import TOP
from pages import frame
from pages.session import Member
from timelines import feed, home


@frame.member_page
def show(request: HttpRequest, member: Member) -> HttpResponse:
    page, _ = home.Home(member.viewer).read(
        feed.Position(TOP, 0), 20, viewer_as_of=time.monotonic()
    )
    return render(request, "pages/members/home.html", {"tweets": page.items})
