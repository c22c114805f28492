"""`{% icon "home" %}`: line drawings on a grid of 24, in the colour of the text around them."""

from django import template
from django.utils.html import format_html
from django.utils.safestring import SafeString

register = template.Library()

_RING = "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18z"
_PATHS = {
    "home": "M4 10.5 12 3.5l8 7V20h-5.5v-6h-5v6H4z",
    "explore": f"{_RING}M15.5 8.5l-2 5-5 2 2-5z",
    "search": "M10.5 4a6.5 6.5 0 1 0 0 13 6.5 6.5 0 0 0 0-13zM15.3 15.3 20.5 20.5",
    "bell": "M4.5 17.5 6 14.5v-5a6 6 0 0 1 12 0v5l1.5 3zM10 20.5h4",
    "mail": "M3.5 5.5h17v13h-17zM3.5 7l8.5 6.5L20.5 7",
    "bookmark": "M6.5 4h11v16.5L12 16.5l-5.5 4z",
    "list": "M9 6.5h11M9 12h11M9 17.5h11M4.5 6.5h.1M4.5 12h.1M4.5 17.5h.1",
    "person": "M12 4a4 4 0 1 0 0 8 4 4 0 0 0 0-8zM4.5 20.5c.5-7.5 14.5-7.5 15 0z",
    "settings": "M4 7h9m4 0h3M4 17h3m4 0h9M15 5a2 2 0 1 0 0 4 2 2 0 0 0 0-4zM9 15a2 2 0 1 0 0 4 "
    "2 2 0 0 0 0-4z",
    "info": f"{_RING}M12 11v5.5M12 7.7v.1",
    "leave": "M10 4H5v16h5M10 12h10m-4-4 4 4-4 4",
    "menu": "M4 7h16M4 12h16M4 17h16",
    "more": "M5 11.5v1M12 11.5v1M19 11.5v1",
    "pen": "M4 20l1-4.5L16.5 4 20 7.5 8.5 19zM14 6.5l3.5 3.5",
    "reply": "M7 4.5h10a4 4 0 0 1 4 4v4a4 4 0 0 1-4 4h-5l-5 4v-4a4 4 0 0 1-4-4v-4a4 4 0 0 1 4-4z",
    "retweet": "M3 8.5 6.5 5 10 8.5M6.5 5v10a3 3 0 0 0 3 3H12M21 15.5 17.5 19 14 15.5"
    "M17.5 19V9a3 3 0 0 0-3-3H13",
    "heart": "M12 20C-1 12.5 4.5 .5 12 7.5 19.5 .5 25 12.5 12 20z",
    "picture": "M4 4.5h16v15H4zM4 16l5-5 4.5 4.5 2.5-2.5 4 4M15.5 8.5v.1",
    "poll": "M5 20v-8M12 20V4M19 20v-12",
    "warning": "M12 4 21 19.5H3zM12 10v4.5M12 17v.1",
    "lock": "M5.5 11h13v9h-13zM8 11V8a4 4 0 0 1 8 0v3",
    "moon": "M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5z",
}


@register.simple_tag
def icon(name: str) -> SafeString:
    svg = '<svg class="icon {}" viewBox="0 0 24 24" aria-hidden="true"><path d="{}"/></svg>'
    return format_html(svg, f"icon-{name}", _PATHS[name])
