"""The logo, the accent colour's stylesheet, and robots.txt."""

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.http import require_safe

from community.site import colours, logo
from core import outages

# An address names its content, so it never changes.
_FOR_GOOD = {"Cache-Control": "public, max-age=31536000, immutable"}
# For each scheme of twite.css: the page, and the tinted panel on which a link is hardest to read.
_LIGHT, _DARK = ("#ffffff", "#e4e4e4"), ("#12161a", "#404346")
_MIN_BUTTON_CONTRAST = 1.6  # Its text says what it is, so it need only be seen to be there.

_NOT_FOR_ROBOTS = (
    *("admin/", "api/v1/", "api/v2/", "v1/", "oauth/", "auth/", "invite/"),
    *("settings", "search", "notices", "confirm-email", "reset-password"),
)


@require_safe
def site_logo(request: HttpRequest, name: str) -> HttpResponse:
    try:
        found = logo.stored(name)
    except Exception as error:
        detail = outages.as_problem(error).detail
        return HttpResponse(detail, "text/plain", status=503, headers={"Retry-After": "1"})
    if found is None:
        raise Http404
    # Opened by itself, an SVG could otherwise run a script as this site.
    policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; sandbox"
    headers = _FOR_GOOD | {"Content-Security-Policy": policy}
    return HttpResponse(found.content, found.content_type, headers=headers)


@require_safe
def accent(request: HttpRequest, colour: str) -> HttpResponse:
    light, dark = (_variables(f"#{colour}", *scheme) for scheme in (_LIGHT, _DARK))
    sheet = f"{light}\n@media (prefers-color-scheme: dark) {{ {dark} }}\n"
    return HttpResponse(sheet, "text/css", headers={"Cache-Control": "public, max-age=86400"})


def _variables(colour: str, page: str, panel: str) -> str:
    fill = colours.shade_for(page, colour, _MIN_BUTTON_CONTRAST)
    link = colours.shade_for(panel, colour)
    return f":root {{ --accent: {fill}; --on-accent: {colours.ink_on(fill)}; --link: {link}; }}"


@require_safe
def robots(request: HttpRequest) -> HttpResponse:
    """A page that must stay out of search says so itself, which a robot must fetch it to learn."""
    lines = ["User-agent: *", *(f"Disallow: /{path}" for path in _NOT_FOR_ROBOTS), ""]
    return HttpResponse("\n".join(lines), "text/plain; charset=utf-8")
