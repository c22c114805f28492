"""Mastodon's HTML as the text that its author typed."""

import re
from collections.abc import Mapping
from html.parser import HTMLParser
from urllib.parse import unquote

import nh3

# Nested elements take quadratic time to parse. A post of 500 characters has a few hundred at most.
MAX_TAGS = 10_000

_PARAGRAPHS = {"p", "blockquote", "pre", "ul", "ol", "div", "h1", "h2", "h3", "h4", "h5", "h6"}
# It leaves well-formed HTML of only these, so the parser below meets nothing odd.
_cleaner = nh3.Cleaner(
    tags={*_PARAGRAPHS, "a", "br", "li", "span"},
    attributes={"a": {"href", "class"}, "p": {"class"}, "span": {"class"}},
    link_rel=None,
)
_PROFILE = re.compile(r"https?://([\w.:-]{1,255})/")
_BLANK_LINES = re.compile(r"\n{3,}")


def is_too_long(html: str) -> bool:
    return html.count("<") > MAX_TAGS


def of(html: str, addresses: Mapping[str, str] | None = None, *, has_quote: bool = False) -> str:
    """`addresses` has the whole `@name@server` of each account that it mentions, by link."""
    reader = _Reader(addresses or {}, has_quote)
    reader.feed(_cleaner.clean(html))
    reader.close()
    return _BLANK_LINES.sub("\n\n", "".join(reader.open[0].parts)).strip()


class _Element:
    def __init__(self, tag: str, attributes: Mapping[str, str | None]) -> None:
        self.tag, self.link = tag, attributes.get("href") or ""
        self.classes = (attributes.get("class") or "").split()
        self.parts: list[str] = []


class _Reader(HTMLParser):
    def __init__(self, addresses: Mapping[str, str], has_quote: bool) -> None:
        super().__init__()
        self._addresses, self._has_quote = addresses, has_quote
        self.open = [_Element("", {})]

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag == "br":
            self.handle_data("\n")
        else:
            self.open.append(_Element(tag, dict(attrs)))

    def handle_data(self, data: str) -> None:
        self.open[-1].parts.append(data)

    def handle_endtag(self, tag: str) -> None:
        if len(self.open) > 1:
            element = self.open.pop()
            self.handle_data(self._text_of(element))

    def _text_of(self, element: _Element) -> str:
        text = "".join(element.parts)
        if self._has_quote and "quote-inline" in element.classes:
            return ""  # "RE:" and the quote's link, which the server added.
        if element.tag == "a":
            return self._link(text, element)
        if element.tag == "li":
            return f"\n- {text.strip()}"
        return f"\n\n{text}\n\n" if element.tag in _PARAGRAPHS else text

    def _link(self, shown: str, element: _Element) -> str:
        link = element.link
        server = _PROFILE.match(link)
        if shown.startswith("@") and ("mention" in element.classes or link in self._addresses):
            # A bare name would be somebody else's here.
            whole = f"{shown}@{server[1]}" if server and "@" not in shown[1:] else shown
            return self._addresses.get(link) or self._addresses.get(whole.lower(), whole)
        if shown.startswith("#") or not server or unquote(shown) == unquote(link):
            return shown
        is_shortened = unquote(shown).rstrip("….") in unquote(link) and "." in shown
        return link if is_shortened or not shown else f"{shown} ({link})"
