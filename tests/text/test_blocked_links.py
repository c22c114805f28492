"""Wherever a link leads, the block list sees that domain."""

from urllib.parse import urlsplit

import pytest

from blocklist import domains
from tweets.html import line_as_html
from tweets.text import absolute_url, extract, weighted_length


@pytest.mark.parametrize(
    "text",
    [
        "https://www.col·legi.cat",
        "https://نامه\u200cای.com",
        "https://ジョン・レノン.jp",
        "https://i❤.ws",
        "https://spam.com./path",
        "spam.com.Next",
        "https://spam.comрусский",
        "👉spam.com👈",
        "Ann·spam.com",
    ],
)
def test_a_links_domain_can_be_blocked(text):
    (url,) = extract(text).urls
    assert domains.of_entry(urlsplit(absolute_url(url.text)).hostname) in domains.named_in(text)


@pytest.mark.parametrize("name", ["col·legi.cat", "straße.de", "i❤.ws", "نامه\u200cای.com"])
def test_either_spelling_of_a_domain_blocks_the_other(name):
    label, tld = name.split(".")
    encoded = f"xn--{label.encode('punycode').decode()}.{tld}"
    assert domains.of_entry(name) in domains.named_in(f"https://{encoded}")
    assert domains.of_entry(encoded) in domains.named_in(f"https://{name}")


def test_the_end_of_a_name_is_another_domain():
    assert "legi.cat" not in domains.named_in("https://www.col·legi.cat")


def test_a_whole_link_is_counted_once_and_escaped():
    url = 'https://example.org/富士山?a={"b":1}'
    assert weighted_length(url) == 23
    assert 'href="https://example.org/富士山?a={&quot;b&quot;:1}"' in line_as_html(url)
