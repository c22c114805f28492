"""Reading a page as a stranger's browser does."""

import re
from html.parser import HTMLParser

import django.test

from idgen import base62


def path_of(tweet_id):
    return f"/t/{base62.encode(int(tweet_id))}"


class Page(HTMLParser):
    def __init__(self, path, status=200):
        super().__init__()
        self.path = path
        self.response = django.test.Client().get(path, headers={"Accept": "text/html"})
        assert self.response.status_code == status
        self.html = self.response.text
        self.tags = []
        self.feed(self.html)
        # What shows before anything is unfolded.
        self.open = re.sub(r"</summary>.*?</details>", "", self.html, flags=re.S)

    def handle_starttag(self, tag, attrs):
        self.tags.append((tag, dict(attrs)))

    def all(self, name):
        return [attributes for tag, attributes in self.tags if tag == name]

    @property
    def meta(self):
        return {m.get("property") or m.get("name"): m.get("content") for m in self.all("meta")}

    @property
    def texts(self):
        return re.findall(r'<div class="text"><p>([^<]*)', self.html)

    def next(self):
        links = [a["href"] for a in self.all("a") if a.get("rel") == "next"]
        return Page(self.path.partition("?")[0] + links[0]) if links else None
