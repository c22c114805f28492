from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tweets.text import Entities, Entity, extract


def texts(entities):
    return [entity.text for entity in entities]


def test_offsets_are_code_points_and_cover_the_sigil():
    assert extract("😀 @ann #tea $TEA tea.org") == Entities(
        mentions=[Entity("ann", 2, 6)],
        hashtags=[Entity("tea", 7, 11)],
        cashtags=[Entity("TEA", 12, 16)],
        urls=[Entity("tea.org", 17, 24)],
    )


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("@Ann, @bob_2 and @Ann's", ["Ann", "bob_2", "Ann"]),
        (".@ann (@bob) @cy/@di", ["ann", "bob", "cy", "di"]),
        ("どうも＠annさん", ["ann"]),
        ("RT@ann art@bob", ["ann"]),
        ("thanks @ann.It works", ["ann"]),
        ("https://example.com/a、@ann", ["ann"]),
        ("@" + "a" * 30, ["a" * 30]),
        ("@" + "a" * 31, []),
        ("@renée", []),
    ],
)
def test_mentions(text, expected):
    assert texts(extract(text).mentions) == expected


@pytest.mark.parametrize(
    "text",
    [
        "https://example.com/@ann",
        "example.com/a,@ann",
        "https://example.com/?by=@ann",
        "https://example.com/日本語/@ann",
        "http://127.0.0.1:8000/@ann",
        "https://user:@ann.com",
        "bob@ann.com",
        "josé@ann.com",
        "иван@ann.com",
        "田中@ann.co.jp",
        "bob+@ann-mail.com",
        '"bob b"@ann.com',
        "rt@ann.com",
        "@ann@example.social",
    ],
)
def test_a_handle_in_a_url_or_an_email_address_mentions_nobody(text):
    assert extract(text).mentions == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("#one, #Two_2 and #3rd!", ["one", "Two_2", "3rd"]),
        ("#東京、＃大阪", ["東京", "大阪"]),
        ("#भारत #น้ำ", ["भारत", "น้ำ"]),
        ("❤️#love❤️", ["love"]),
        ("#1 #2_000 #", []),
        ("C#sharp &#x27;", []),
        ("#️⃣keycap", []),
        ("example.com/#top http://localhost/#top", []),
    ],
)
def test_hashtags(text, expected):
    assert texts(extract(text).hashtags) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("$ABC, $brk.b and $X.", ["ABC", "brk.b", "X"]),
        ("$ABC.Then", ["ABC"]),
        ("\u200f$ABCの株", ["ABC"]),
        ("$5 US$ABC $ABC1 $TOOLONG $café", []),
    ],
)
def test_cashtags(text, expected):
    assert texts(extract(text).cashtags) == expected


FRAGMENTS = [*"@#$./:?=()_- aあé1\u0301\ud800\0", "http://", "t.co", "a.com", ".中国", "rt"]


@given(st.text() | st.lists(st.sampled_from(FRAGMENTS), max_size=40).map("".join))
def test_entities_match_their_spans_and_never_overlap(text):
    found = extract(text)
    with_sigil = found.mentions + found.hashtags + found.cashtags
    assert all(text[entity.start + 1 : entity.end] == entity.text for entity in with_sigil)
    assert all(text[url.start : url.end] == url.text for url in found.urls)
    in_order = sorted(with_sigil + found.urls, key=lambda entity: entity.start)
    assert all(left.end <= right.start for left, right in pairwise(in_order))
