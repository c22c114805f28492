"""A tweet's text as its author wrote it: unescaped, with its own links, and whole."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from transfer.readers import loose
from transfer.readers.items import BadArchive

MAX_NOTE_BYTES = 64 * 2**20
# A note's timestamp differs a little from its tweet's, which has only whole seconds.
_NEARBY_SECONDS = (0, 1, -1, 2, -2)
_NOTES_A_SECOND = 100
_OPENING = 1000

_ESCAPES = {"&amp;": "&", "&lt;": "<", "&gt;": ">", "&quot;": '"', "&#39;": "'"}
_ESCAPE = re.compile("|".join(_ESCAPES))
_SHORT_LINK = re.compile(r"https?://t\.co/([A-Za-z0-9]{1,20})")
_TWEET_LINK = re.compile(
    r"https?://(?:www\.|mobile\.)?(?:twitter|x)\.com/(?:#!/)?(?:\w+|i/web)/status(?:es)?"
    r"/([0-9]{1,19})/?(?:[?#].*)?",
    re.IGNORECASE,
)
_ADDRESSEES = re.compile(r"(?:@\w++\s++)*+")


def unescape(text: str) -> str:
    """Only what X escapes: `html.unescape` would also make "©=1" of a link's "&copy=1"."""
    return _ESCAPE.sub(lambda match: _ESCAPES[match[0]], text)


def links(entities: Iterable[Any]) -> dict[str, str]:
    """Where each t.co code leads. A link without a web address stays as it is."""
    found = {}
    for entity in entities:
        short = _SHORT_LINK.fullmatch(
            loose.text(loose.at(entity, "url") or loose.at(entity, "shortUrl"))
        )
        full = loose.link(loose.at(entity, "expanded_url") or loose.at(entity, "expandedUrl"))
        if short:
            found[short[1]] = full or short[0]
    return found


def tweet_id_in(link: str) -> int | None:
    match = _TWEET_LINK.fullmatch(link)
    return loose.number(match[1]) if match else None


def expand(text: str, targets: Mapping[str, str]) -> str:
    """Replace t.co links by matching their text, since the archive's offsets are often wrong."""

    def target(match: re.Match[str]) -> str:
        code = match[1]
        for end in range(len(code), 0, -1):  # A word may follow with no space between.
            if code[:end] in targets:
                return f"{targets[code[:end]]} {code[end:]}".strip()
        return match[0]

    return _SHORT_LINK.sub(target, text) if targets else text


class _Note(NamedTuple):
    opening: bytes  # UTF-8, because one emoji would make a str four times the size.
    text: bytes


class Notes:
    """The long posts of note-tweet.js. Each is matched to its tweet by time and text."""

    def __init__(self, records: Iterable[Any]) -> None:
        self._by_second: dict[int, list[_Note]] = defaultdict(list)
        self._unmatched: set[_Note] = set()
        size = 0
        for record in records:
            note = loose.at(record, "noteTweet") or record
            created_ms = loose.unix_ms(loose.at(note, "createdAt"))
            written = loose.text(loose.at(note, "core", "text"))
            if created_ms is None or not written:
                continue
            text = expand(written, links(loose.many(loose.at(note, "core", "urls"))))
            kept = _Note(_wording(unescape(written[:_OPENING])), text.encode())
            self._by_second[created_ms // 1000].append(kept)
            self._unmatched.add(kept)
            size += len(kept.opening) + len(kept.text) + 400
            if size > MAX_NOTE_BYTES:
                raise BadArchive(f"Its long posts are over the limit of {MAX_NOTE_BYTES:,} bytes.")

    @property
    def unmatched(self) -> int:
        return len(self._unmatched)

    def whole(self, cut: str, created_ms: int) -> str | None:
        """The long post of which this unescaped text is the start."""
        seconds = (created_ms // 1000 + offset for offset in _NEARBY_SECONDS)
        nearby = [n for at in seconds for n in self._by_second.get(at, [])[:_NOTES_A_SECOND]]
        opening = _wording(cut) if nearby else b""
        for note in nearby:
            # A short tweet may happen to begin as its neighbour does. A cut one ends in "…".
            if opening and note.opening.startswith(opening) and _may_be_cut(cut, opening, note):
                self._unmatched.discard(note)
                text = note.text.decode()
                addressees = _addressees(cut)  # A reply's note leaves them out.
                return addressees.removesuffix(_addressees(text)) + text
        return None


def _may_be_cut(text: str, opening: bytes, note: _Note) -> bool:
    return "…" in text or len(text) >= 140 or opening == note.opening


def _addressees(text: str) -> str:
    match = _ADDRESSEES.match(text)
    return match[0] if match else ""


def _wording(text: str) -> bytes:
    """The text to compare: without leading mentions, links, spaces and the final ellipsis."""
    bare = _SHORT_LINK.sub("", text.removeprefix(_addressees(text)))
    return "".join(bare.split()).rstrip("….").encode()
