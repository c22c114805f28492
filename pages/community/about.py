"""What the site says of itself: the about page, its documents and its announcements."""

from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from community.site import announcements, cache, documents
from community.site.documents import Kind
from core import once
from pages import frame
from pages.previews import Preview
from pages.session import Member


def preview(title: str, path: str) -> Preview:
    site = cache.current()
    return Preview(title, site.description, settings.BASE_URL + path, image=site.picture_url)


def for_apps() -> dict[str, str]:
    """The context of `apps.html`."""
    base = settings.BASE_URL
    return {
        "base_url": base,
        "server": urlsplit(base).netloc if base.startswith("https:") else base,
    }


@frame.page
def about(request: HttpRequest) -> HttpResponse:
    context = {
        "preview": preview("About", "/about"),
        "document": documents.get(Kind.ABOUT),
        "announcements": announcements.of(0),
        "signup": settings.SIGNUP,
    }
    return render(request, "pages/community/about.html", context | for_apps())


@frame.page
def terms(request: HttpRequest) -> HttpResponse:
    context = {
        "preview": preview(str(Kind.TERMS.label), "/terms"),
        "document": documents.get(Kind.TERMS),
        "shows_rules": True,
    }
    return render(request, "pages/community/document.html", context)


@frame.page
def privacy_policy(request: HttpRequest) -> HttpResponse:
    context = {
        "preview": preview(str(Kind.PRIVACY_POLICY.label), "/privacy-policy"),
        "document": documents.privacy_policy(),
    }
    return render(request, "pages/community/document.html", context)


@once.exempt
@frame.member_action
def dismiss(request: HttpRequest, member: Member, announcement_id: int) -> HttpResponse:
    announcements.dismiss(member.id, announcement_id)
    return HttpResponse() if frame.is_partial(request) else frame.redirect("/home")
