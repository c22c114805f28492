import pytest

from tweets.text import absolute_url, extract
from tweets.text.domains import TOP_LEVEL_DOMAINS


def urls(text):
    return [url.text for url in extract(text).urls]


@pytest.mark.parametrize(
    "url",
    [
        "example.com",
        "163.com",
        "HTTPS://EXAMPLE.COM/A",
        "https://example.com:8443/a?b=c&d=%20#e",
        "example.com/?next=https://example.org/",
        "https://example.com/?ids[]=1&ids[]=2",
        "https://example.org/wiki/Mercury_(planet_(inner))",
        "https://el.example.org/wiki/Ελλάδα",
        "https://пример.рф/путь",
        "https://example.xn--p1ai",
        "https://my_blog.example.com",
        "münchen.de",
        "https://t.co/Ab3?x=1",
        f"https://{'a' * 63}.com",
    ],
)
@pytest.mark.parametrize("prose", ["{}", "See {}.", "({})", "[{}]", '"{}"', "<{}>", "これ{}です"])
def test_a_url_is_found_without_the_prose_around_it(url, prose):
    assert urls(prose.format(url)) == [url]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("example.com.Afterwards", ["example.com"]),
        ("example.com: 3 things", ["example.com"]),
        ("example.com:1234567", ["example.com"]),
        ("example.com/a(unclosed", ["example.com/a"]),
        ("example.com,example.org", ["example.com", "example.org"]),
        ("look.here-https://example.com", ["https://example.com"]),
        ("https://example.com/a\u202egpj.exe", ["https://example.com/a"]),
        ('https://example.com/"onclick="x', ["https://example.com/"]),
        ("https://t.co/Ab3-and-more", ["https://t.co/Ab3"]),
        ("访问example.中国了解", ["example.中国"]),
    ],
)
def test_where_a_url_ends(text, expected):
    assert urls(text) == expected


@pytest.mark.parametrize(
    "text",
    [
        "notes.txt, e.g. 3.14",
        "1.中国 2.游戏",
        "ok.русский",
        "example.comédie",
        "first.name@example.com",
        "first.name+news@example.com",
        "https://example.com@example.org",
        "javascript:alert(1)",
        "ftp://example.com",
        "httpſ://example.com",
        "http://localhost:8000",
        "https://-example.com",
        "https://my_blog.com",
        f"https://{'a' * 64}.com",
        f"https://{'é' * 60}.com",
        f"https://{'a.' * 130}com",
    ],
)
def test_not_a_url(text):
    assert urls(text) == []


def test_every_top_level_domain_is_recognized():
    assert [tld for tld in TOP_LEVEL_DOMAINS if urls(f"example.{tld}") != [f"example.{tld}"]] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("example.com/a", "https://example.com/a"),
        ("http://example.com", "http://example.com"),
        ("HTTPS://example.com", "HTTPS://example.com"),
        ("httpbin.org", "https://httpbin.org"),
        ("example.com:80/?to=http://a.io", "https://example.com:80/?to=http://a.io"),
    ],
)
def test_absolute_url(text, expected):
    assert absolute_url(text) == expected
