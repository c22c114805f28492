"""A tweet's text as HTML, in the markup that Mastodon's apps look for."""

import re
from functools import lru_cache
from html import escape
from urllib.parse import quote

import msgspec
from django.conf import settings

from tweets.links import own_hosts
from tweets.text import absolute_url, extract

# How much of a long address is left outside the spans of class "invisible".
SHOWN_OF_URL = 30

_URL_PREFIX = re.compile(r"https?://(?:www\.)?", re.IGNORECASE)
_BLANK_LINES = re.compile(r"\n{2,}")


class Span(msgspec.Struct, frozen=True, gc=False):
    """A stored entity. A mention has `user_id`, and a URL has `url`."""

    text: str
    start: int
    end: int
    user_id: str = ""
    url: str = ""


class Spans(msgspec.Struct, frozen=True, gc=False):
    mentions: tuple[Span, ...] = ()
    hashtags: tuple[Span, ...] = ()
    urls: tuple[Span, ...] = ()


_NO_SPANS = Spans()
_decoder = msgspec.json.Decoder(Spans)


def spans_of(entities: bytes) -> Spans:
    """Read `CachedTweet.entities`."""
    return _decoder.decode(entities) if entities else _NO_SPANS


def as_html(text: str, entities: bytes | Spans = b"") -> str:
    """Escaped paragraphs with links. `entities` is `CachedTweet.entities`, read or not."""
    spans = entities if isinstance(entities, Spans) else spans_of(entities)
    markup = (escape(text) if spans is _NO_SPANS else _linked(text, spans)).strip()
    if "\n" in markup:
        markup = _BLANK_LINES.sub("</p><p>", markup).replace("\n", "<br />")
    return f"<p>{markup}</p>" if markup else ""


def spans_in(text: str) -> Spans:
    """For text that is stored without entities, as a profile's is."""
    found = extract(text, own_hosts())
    return Spans(
        tuple(Span(each.text, each.start, each.end) for each in found.mentions),
        tuple(Span(each.text, each.start, each.end) for each in found.hashtags),
        tuple(Span(u.text, u.start, u.end, url=absolute_url(u.text)) for u in found.urls),
    )


@lru_cache(maxsize=8192)  # Finding links is slow, and profiles are shown often.
def line_as_html(line: str) -> str:
    """Escaped and linked, in no paragraph."""
    return _linked(line, spans_in(line))


def profile_url(username: str) -> str:
    return f"{settings.BASE_URL}/@{username}"


def tag_url(tag: str) -> str:
    return f"{settings.BASE_URL}/tags/{quote(tag, safe='')}"


def _linked(text: str, spans: Spans) -> str:
    links = [(span.start, span.end, _mention(span.text)) for span in spans.mentions]
    links += [(span.start, span.end, _hashtag(span.text)) for span in spans.hashtags]
    links += [(span.start, span.end, _link(span.text, span.url)) for span in spans.urls]
    parts, position = [], 0
    for start, end, link in sorted(links):
        parts += [escape(text[position:start]), link]
        position = end
    return "".join(parts) + escape(text[position:])


def _mention(name: str) -> str:
    return (
        f'<span class="h-card" translate="no"><a href="{escape(profile_url(name))}" '
        f'class="u-url mention">@<span>{escape(name)}</span></a></span>'
    )


def _hashtag(tag: str) -> str:
    return (
        f'<a href="{escape(tag_url(tag))}" class="mention hashtag" rel="tag">'
        f"#<span>{escape(tag)}</span></a>"
    )


def _link(text: str, url: str) -> str:
    if not _URL_PREFIX.match(url):  # An imported tweet's links were not found by `tweets.text`.
        return escape(text)
    start = prefix.end() if (prefix := _URL_PREFIX.match(text)) else 0
    end = start + SHOWN_OF_URL
    return (
        f'<a href="{escape(url)}" target="_blank" rel="nofollow noopener noreferrer" '
        f'translate="no"><span class="invisible">{escape(text[:start])}</span>'
        f'<span class="{"ellipsis" if text[end:] else ""}">{escape(text[start:end])}</span>'
        f'<span class="invisible">{escape(text[end:])}</span></a>'
    )
