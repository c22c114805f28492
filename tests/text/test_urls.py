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
        "https://ja.example.org/wiki/富士山",
        "ja.example.org/wiki/富士山#歴史",
        "https://ja.example.org/wiki/君の名は。_(映画)",
        "https://example.org/資料\uff08最新\uff09.pdf",
        "https://example.org/l\u2019été",
        "https://example.org/25°C",
        "https://example.org/800\u00d7600.png",
        "https://ja.example.org/wiki/JR東日本",
        "https://ja.example.org/wiki/となりのトトロ",
        "https://ja.example.org/wiki/iPhoneの歴史",
        "https://ja.example.org/wiki/レオナルド・ダ・ヴィンチ",
        "https://ja.example.org/wiki/Go_(プログラミング言語)",
        "https://ko.example.org/wiki/2020년",
        "https://th.example.org/ข่าว/กรุงเทพ",
        "https://example.org/2020年/report.pdf",
        "https://example.org/?q=東京&page=2",
        "https://example.org/?id={AB-12}",
        'https://example.org/?layers=[{"a":{"b":{"c":[1,2]}}}]',
        'https://example.org/?q="tea"&n=1',
        "https://example.org/?data=a^b`c\\d",
        "https://example.org/Users#isGoat()",
        "https://fa.example.org/wiki/می\u200cخواهم",
        "https://si.example.org/wiki/ශ්\u200dරී",
        "https://ca.example.org/wiki/Col·legi",
        "https://he.example.org/wiki/צה״ל",
        "https://ru.example.org/wiki/Операция_«Ы»",
        "https://fr.example.org/wiki/L’Été",
        "https://example.org/wiki/E=mc²",
        "https://example.org/wiki/4×4",
        "https://example.org/tags/❤️",
        "https://example.org/price-€5",
        "https://example.org./rooted",
        "https://www.col·legi.cat",
        "col·legi.cat/a",
        "https://نامه\u200cای.com",
        "https://ジョン・レノン.jp",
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
        ("https://example.com/news/2020年", ["https://example.com/news/2020年"]),
        ("https://example.com/?q=SK텔레콤 보세요", ["https://example.com/?q=SK텔레콤"]),
        ("https://example.com/wiki/富士山。次に", ["https://example.com/wiki/富士山"]),
        ("https://example.com/資料\uff08最新\uff09です", ["https://example.com/資料"]),
        ("https://example.com/docs\u2019s style", ["https://example.com/docs"]),
        ("「https://example.com/富士山」", ["https://example.com/富士山"]),
        ("https://example.com/を見て", ["https://example.com/"]),
        ("https://example.com/abcが好き", ["https://example.com/abc"]),
        ("https://example.com/abc에서 보세요", ["https://example.com/abc"]),
        ("https://example.com/a.html很好", ["https://example.com/a.html"]),
        ("https://example.com/abc很好，谢谢", ["https://example.com/abc"]),
        ("请看https://example.com/abc了解更多", ["https://example.com/abc"]),
        ("https://example.com/abc(日本語)", ["https://example.com/abc"]),
        ("https://a.com/山とhttps://b.com/川", ["https://a.com/山", "https://b.com/川"]),
        ("https://example.com/abc🎉", ["https://example.com/abc"]),
        ("https://example.com/abc—and more", ["https://example.com/abc"]),
        ("https://example.com/مقاله، و", ["https://example.com/مقاله"]),
        ("“https://example.com/a” `https://b.com/c`", ["https://example.com/a", "https://b.com/c"]),
        ("{https://example.com/a}…", ["https://example.com/a"]),
        ("Ann·example.com·Paris", ["example.com"]),
        ("http://localhost、またはexample.com", ["example.com"]),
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
        "https://ann.me:secret@example.org",
        "https://my.app.local",
        "my.app.local:8000/a",
        "https://ex%61mple.com",
        "https://example.com%2eexample.org",
        "https://shop.my\u2011site.com",
        "my\u2011site.com",
        "exam\u00adple.com",
        "https://www.my\u200bsite.com",
        "\u0430pple.com",
        "ftp://col·legi.cat",
        "http://localhost/?file=notes.zip",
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
