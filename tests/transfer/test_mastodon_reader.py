"""Reading Mastodon's account archive, with no server."""

import gzip
import io
import json
import random
import tarfile

import pytest

from tests.transfer.archives import zipped
from tests.transfer.outboxes import (
    BOB,
    EVERYONE,
    FOLLOWERS,
    attachment,
    collection,
    media_path,
    tarred,
    toot,
)
from transfer.readers import container, sources
from transfer.readers.items import BadArchive, Loss, Reason

OUTBOX = collection(toot(1, "<p>café</p>"))


@pytest.fixture
def read(tmp_path):
    def read(content):
        (tmp_path / "archive").write_bytes(content)
        with sources.of_path(tmp_path / "archive") as source:
            return list(source.items())

    return read


PACKED = {
    "zip": zipped({"outbox.json": OUTBOX}),
    "zipped again": zipped({"mine/outbox.json": OUTBOX, "__MACOSX/mine/._outbox.json": b"\0"}),
    "tar.gz": tarred({"outbox.json": OUTBOX}),
    "tar.gz of a folder": tarred({"./outbox.json": OUTBOX, "./._outbox.json": b"\0"}),
    "tar": tarred({"outbox.json": OUTBOX}, "w"),
    "alone": OUTBOX,
    "from Notepad": json.dumps(json.loads(OUTBOX), indent=2)
    .replace("\n", "\r\n")
    .encode("utf-8-sig"),
    "UTF-16": OUTBOX.decode().encode("utf-16"),
    "keys sorted": json.dumps(json.loads(OUTBOX), sort_keys=True).encode(),
}


@pytest.mark.parametrize("packing", PACKED)
def test_it_reads_the_same_however_packed(read, packing):
    (post,) = read(PACKED[packing])
    assert (post.key, post.text) == ("mastodon:1@old.example", "café")
    assert post.created_ms == 1667815201000


@pytest.mark.parametrize(
    ("fields", "audience"),
    [
        ({"to": [EVERYONE], "cc": []}, "public"),
        ({"to": "as:Public", "cc": None}, "public"),
        ({"to": [FOLLOWERS], "cc": [BOB, EVERYONE]}, "unlisted"),
        ({"to": [FOLLOWERS], "cc": [BOB]}, "followers"),
        ({"to": [BOB], "cc": []}, "mentioned"),
        ({"to": [], "cc": []}, "mentioned"),
        ({"to": None, "cc": {"odd": EVERYONE}}, "mentioned"),
        ({"to": [BOB, f"{BOB}/followers"], "cc": []}, "mentioned"),  # A message to a group.
        ({"to": [BOB], "cc": [FOLLOWERS]}, "mentioned"),
        ({"to": ["https://far.example/users/Public"], "cc": []}, "mentioned"),
        ({"directMessage": True}, "mentioned"),
        ({"localOnly": True}, "mentioned"),
        ({"content": "<p>just us \U0001f441\ufe0f</p>"}, "mentioned"),
    ],
)
def test_the_audience_never_widens(read, fields, audience):
    (post,) = read(collection(toot(1, **fields)))
    assert post.audience == audience


def test_the_narrower_of_activity_and_post_holds(read):
    narrow = {"to": [FOLLOWERS], "cc": []}
    wide = {"to": [EVERYONE]}
    posts = read(collection(toot(1) | narrow, toot(2, **narrow) | wide))
    assert [post.audience for post in posts] == ["followers"] * 2


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("<p>a<br />b</p><p>c  &amp;lt; &lt;i&gt; it&#39;s</p>", "a\nb\n\nc  &lt; <i> it's"),
        (
            '<a href="https://www.e.org/a?b&amp;copy=1"><span class="invisible">https://www.</span>'
            '<span class="ellipsis">e.org/a</span><span class="invisible">?b&amp;copy=1</span></a>',
            "https://www.e.org/a?b&copy=1",
        ),
        ('<a href="https://e.org/%E5%B1%B1">https://e.org/山</a>', "https://e.org/山"),
        ('<a href="https://e.org/long/path">e.org/long…</a>', "https://e.org/long/path"),
        ('see <a href="https://e.org/">this</a>', "see this (https://e.org/)"),
        (
            '<a href="https://old.example/tags/tea" class="mention hashtag">#<span>Tea</span></a>',
            "#Tea",
        ),
        (
            '<a href="https://far.example/@bob" class="u-url mention">@<span>bob</span></a>',
            "@bob@bob.example",
        ),
        (
            '<a href="https://old.example/@cy" class="u-url mention">@<span>cy</span></a>',
            "@cy@old.example",
        ),
        ("<ul><li><b>one</b></li><li>two</li></ul>end", "- one\n- two\n\nend"),
        ('<script>x</script><a href="javascript:x">y</a><![odd <p', "y"),
    ],
)
def test_html_becomes_the_text_that_was_typed(read, html, text):
    mention = {"type": "Mention", "href": BOB, "name": "@bob@bob.example"}
    (post,) = read(collection(toot(1, html, tag=[mention])))
    assert post.text == text


def test_files_are_found_under_any_folder_and_used_once(read):
    shown = [
        attachment(f"{n}.png", folder) for n, folder in enumerate(["", "/", "/b/", "/b/", "/"])
    ]
    preview = {"type": "Link", "href": "https://e.org/"}
    outbox = collection(toot(1, attachment=shown), toot(2, attachment=[shown[0], preview]))
    files = {f"/home/live/public/system/{media_path(f'{n}.png')}": b"." for n in (0, 1, 2, 4)}
    first, second = read(tarred({**files, "outbox.json": outbox}))
    assert [file.name[-5:] for file in first.files] == ["0.png", "1.png", "2.png"]
    assert (first.missing_files, first.lost) == (1, (Loss.EXTRA_FILES,))
    assert (second.files, second.missing_files) == ((), 1)


def test_odd_records_are_counted_and_odd_fields_ignored(read):
    names = ["tag", "attachment", "contentMap", "oneOf", "inReplyTo", "quote", "summary", "updated"]
    odd = [toot(2, **dict.fromkeys(names, value)) for value in (7, [1, {"url": 2}], {"a": None})]
    boost = {"type": "Announce", "object": f"{BOB}/statuses/9"}
    found = read(collection(boost, 7, toot(1, published="then"), toot(1, "<b>" * 20_000), *odd))
    reasons = [Reason.RETWEET, Reason.UNREADABLE, Reason.BAD_DATE, Reason.TOO_LONG]
    assert [item.reason for item in found[:4]] == reasons
    assert [post.text for post in found[4:]] == ["hello"] * 3


def with_huge_header():
    member = tarfile.TarInfo("outbox.json")
    member.pax_headers = {"comment": "a" * 2**20}
    return gzip.compress(member.tobuf())


def with_link():
    buffer, link = io.BytesIO(), tarfile.TarInfo("outbox.json")
    link.type, link.linkname = tarfile.SYMTYPE, "elsewhere.json"
    with tarfile.open(fileobj=buffer, mode="w:gz") as tar:
        tar.addfile(link)
    return buffer.getvalue()


REFUSED = {
    "Its data would grow": lambda: tarred({"outbox.json": b" " * 2**23}),
    "The media would grow": lambda: tarred({f"{n}.png": bytes(2**20) for n in range(8)}),
    "outbox.json would grow": lambda: zipped({"outbox.json": b" " * 2**23}),
    "media would grow": lambda: zipped({"outbox.json": OUTBOX, media_path("a"): bytes(2**23)}),
    "far more than files": with_huge_header,
    "as a bomb has": lambda: PACKED["tar.gz"] + gzip.compress(bytes(2**23)),
    "leads out": lambda: tarred({"outbox.json": OUTBOX, "a/../../evil": b"."}),
    "no archive from X or Mastodon": with_link,
    "cut short": lambda: PACKED["tar.gz"][:-6],
    "outbox.json is cut short": lambda: OUTBOX[:-1],
    "not UTF-8": lambda: OUTBOX.decode().encode("cp1252"),
    "lists links, not posts": lambda: collection(f"{BOB}/statuses/9"),
    "so it is no outbox.json": lambda: b'{"id": "https://old.example/users/ada"}',
    "one at a time": lambda: zipped({f"{n}/outbox.json": OUTBOX for n in "ab"}),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_name_their_cause(read, cause):
    with pytest.raises(BadArchive, match=cause):
        read(REFUSED[cause]())


def test_a_tar_of_too_many_files_is_refused(read, monkeypatch):
    monkeypatch.setattr(container, "MAX_LISTING_BYTES", 1000)
    with pytest.raises(BadArchive, match="too many files"):
        read(tarred({str(n): b"" for n in range(30)}))


def test_a_damaged_tar_is_refused_or_read_right(read):
    good, chance, refusals = PACKED["tar.gz"], random.Random(1), 0
    expected = read(good)
    for _ in range(300):
        damaged = bytearray(good)
        damaged[chance.randrange(len(good))] = chance.randrange(256)
        try:
            assert read(bytes(damaged)) == expected
        except BadArchive:
            refusals += 1
    assert refusals > 250


@pytest.mark.parametrize(
    ("approved", "policy"), [([EVERYONE], "public"), ([FOLLOWERS], "followers"), ([], "nobody")]
)
def test_a_post_keeps_who_may_quote_it(read, approved, policy):
    rule = {"canQuote": {"automaticApproval": approved}}
    (post,) = read(collection(toot(1, "<p>hi</p>", interactionPolicy=rule)))
    assert post.quote_policy == policy
