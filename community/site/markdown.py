"""Staff's Markdown as HTML that is safe to show: tags in it stay text, and it loads nothing."""

import functools

from django.conf import settings


@functools.lru_cache(maxsize=32)
def as_html(text: str) -> str:
    """Headings start at h2, under the page's own, and skip no level."""
    from markdown_it import MarkdownIt  # Only a site that has such texts pays for the import.

    options = {"html": False, "breaks": True, "linkify": True}
    parser = MarkdownIt("commonmark", options).enable(["table", "linkify"]).disable("image")
    tokens = parser.parse(text)
    headings = [token for token in tokens if token.type in ("heading_open", "heading_close")]
    levels = sorted({token.tag for token in headings})
    for token in headings:
        token.tag = f"h{min(6, 2 + levels.index(token.tag))}"
    for link in (child for token in tokens for child in token.children or ()):
        target = str(link.attrGet("href") or "")
        if target.startswith("/") and not target.startswith("//"):  # Apps have no base address.
            link.attrSet("href", settings.BASE_URL + target)
    return str(parser.renderer.render(tokens, parser.options, {}))
