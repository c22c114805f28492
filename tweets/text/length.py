"""A tweet's length, as Twitter counts it and as Mastodon does."""

import regex

from core.text.normalization import normalize
from tweets.text.urls import find_urls

MAX_LENGTH = 280  # Twitter's, and the default of TWITE_MAX_TWEET_LENGTH.
URL_LENGTH = 23

# Refuse more than this before scanning. It holds 140 of the longest emoji (10 code points
# each) or a few long URLs, and keeps the slowest text well under 10 ms (bench/text.py).
MAX_CODE_POINTS = 2048

# These count 1: the alphabets from Latin to Georgian, typographic spaces, dashes, quotation
# marks and primes. Every other code point counts 2.
_NARROW = regex.compile(r"[\x00-\u10ff\u2000-\u200d\u2010-\u201f\u2032-\u2037]+")

# The shapes of an emoji sequence (Unicode TS 51) rather than a table of them, so new ones
# count correctly. The bounds stop an endless chain from passing as a single emoji.
_PICTOGRAPH = r"\p{Extended_Pictographic} \p{Emoji_Modifier}? [\ufe0e\ufe0f]?"
_EMOJI = regex.compile(
    rf"""
      [0-9\#*] \ufe0f? \u20e3                               # keycap
    | \p{{Regional_Indicator}}{{2}}                         # flag of a country
    | \U0001f3f4 [\U000e0020-\U000e007e]{{3,7}} \U000e007f  # flag of a region
    | [©®] \ufe0f                                           # without the selector, plain text
    | (?![©®]) {_PICTOGRAPH} (?: \u200d {_PICTOGRAPH} ){{0,3}}
    """,
    regex.VERBOSE,
)

_GRAPHEME = regex.compile(r"\X")
# Apps count any word that starts like a link as one, and leave out the domain of any mention.
_LINK = regex.compile(r"https?://\S++", regex.IGNORECASE)
_DOMAIN_OF_MENTION = regex.compile(r"(?<![\w/=])(@\w++)@[\w.-]*\w")


def max_code_points(max_length: int) -> int:
    return max(MAX_CODE_POINTS, MAX_CODE_POINTS * max_length // MAX_LENGTH)


def mastodon_length(text: str) -> int:
    """Count what a reader sees as characters. A URL with a scheme is 23."""
    text = _LINK.sub("x" * URL_LENGTH, normalize(text))
    return len(_GRAPHEME.findall(_DOMAIN_OF_MENTION.sub(r"\1", text)))


def weighted_length(text: str) -> int:
    """Count the normalized text: a URL is 23, an emoji sequence or a CJK character 2."""
    text = normalize(text)
    urls = find_urls(text)
    starts = [0, *(url.end for url in urls)]
    ends = [*(url.start for url in urls), len(text)]
    # A space stands in for each URL, so that its neighbours cannot join into one emoji.
    prose = " ".join(text[start:end] for start, end in zip(starts, ends, strict=True))
    return _prose_length(prose) + (URL_LENGTH - 1) * len(urls)


def _prose_length(prose: str) -> int:
    prose = _EMOJI.sub("..", prose)
    wide = _NARROW.sub("", prose)
    return len(prose) + len(wide)
