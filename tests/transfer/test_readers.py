"""The readers alone, with no server."""

import io
import json
import random
import zipfile

import pytest

from tests import public_data
from tests.transfer.archives import archive, media, script, tweet, tweets_js, zipped
from transfer.readers import container, json_stream, sources
from transfer.readers.items import BadArchive, Contact, Kind, Post, Reason

ONE = tweet(20, "just setting up", "2006-03-21 20:50:14")
GRAILBIRD = {"id": 20, "text": "just setting up", "created_at": "2006-03-21 20:50:14 +0000"}
LAYOUTS = {
    "grailbird": {
        "data/js/tweets/2006_03.js": script("Grailbird.data.tweets_2006_03", [GRAILBIRD])
    },
    "unwrapped": {"tweet.js": script("window.YTD.tweet.part0", [ONE])},
    "tweet.js": {"data/tweet.js": tweets_js(ONE, variable="window.YTD.tweet.part0")},
    "parts": {
        "data/tweets.js": tweets_js(),
        "data/tweets-part1.js": tweets_js(ONE, variable="window.YTD.tweets.part1"),
        "data/deleted-tweets.js": tweets_js(tweet(21), variable="window.YTD.deleted_tweets.part0"),
        "data/direct-messages.js": b"never opened",
        "assets/js/tweet.js": b"(function () {})",
    },
}


def read(content, kind=None):
    return list(sources.of_file(io.BytesIO(content), kind).items())


def manifest(**counts):
    files = [{"fileName": f"data/{name}.js", "count": str(n)} for name, n in counts.items()]
    return script("window.__THAR_CONFIG", {"dataTypes": {"tweets": {"files": files}}})


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("packing", ["zip", "top folder", "backslashes", "unpacked"])
def test_every_generation_reads_the_same_however_packed(layout, packing, tmp_path):
    files = LAYOUTS[layout]
    if packing == "top folder":
        litter = {f"__MACOSX/mine/{name}": b"\0\5\26\7" for name in files}
        files = {f"mine/{name}": content for name, content in files.items()} | litter
    if packing == "backslashes":
        files = {name.replace("/", "\\"): content for name, content in files.items()}
    path = tmp_path / "archive"
    if packing == "unpacked":
        zipfile.ZipFile(io.BytesIO(zipped(files))).extractall(path)
    else:
        path.write_bytes(zipped(files))
    with sources.of_path(path) as source:
        assert list(source.items()) == [
            Post(key="x:20", rank=20, created_ms=1142974214000, text="just setting up")
        ]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_lone_tweets_file_reads_as_editors_save_it(encoding):
    written = (
        f"window.YTD.tweets.part0=\r\n{json.dumps([tweet(1, 'café')], ensure_ascii=False)};\r\n"
    )
    assert [post.text for post in read(written.encode(encoding))] == ["café"]


def test_real_archives():
    def posts(name):
        with sources.of_path(public_data.path(f"x-archive-samples/{name}")) as source:
            return list(source.items())

    assert [post.created_ms for post in posts("v1")] == [
        1439909790000,
        1439886186000,
        1439885895000,
    ]
    assert posts("v2")[0].text == "Supermarket so bright hurt my eyes."
    assert posts("v2_no_tweets") == []
    video, photo = posts("v2_with_media")
    assert "folders on http://Dropbox.com, the day" in video.text
    assert video.text.endswith("least confusing aspect.")
    assert [post.files[0].name[-4:] for post in (video, photo)] == [".mp4", ".jpg"]


def test_text_is_unescaped_once_and_links_are_expanded():
    link = {"url": "https://t.co/a1", "expanded_url": "https://e.org/?a&copy=1", "indices": ["0"]}
    unsafe = {"url": "https://t.co/b2", "expanded_url": "javascript:alert(1)"}
    text = "😀 &lt;3 &amp;lt; https://t.co/a1, https://t.co/b2 https://t.co/c3\0\ud83d"
    (post,) = read(archive(tweet(1, text, entities={"urls": [link, unsafe, None]})))
    assert post.text == "😀 <3 &lt; https://e.org/?a&copy=1, https://t.co/b2 https://t.co/c3"


def test_long_posts_are_made_whole_by_time_and_opening():
    def note(text, at):
        urls = [{"shortUrl": "https://t.co/n", "expandedUrl": "https://e.org/"}]
        return {
            "noteTweet": {"noteTweetId": "9", "createdAt": at, "core": {"text": text, "urls": urls}}
        }

    notes = [
        note("Q&A, the first of two, at https://t.co/n", "2023-05-01T10:00:01.400Z"),
        note("Q&A, the second of two", "2023-05-01T10:00:00.000Z"),
    ]
    posts = read(
        archive(
            tweet(1, "@bo Q&amp;A, the fir… https://t.co/self", "2023-05-01 10:00:00"),
            tweet(2, "Q&amp;A, the second…", "2023-05-01 10:00:00"),
            tweet(3, "Q&amp;A", "2023-05-01 10:00:00"),
            tweet(4, "Q&amp;A, the second…", "2023-05-02 10:00:00"),
            files={"data/note-tweet.js": script("window.YTD.note_tweet.part0", notes)},
        )
    )
    assert [post.text for post in posts] == [
        "@bo Q&A, the first of two, at https://e.org/",
        "Q&A, the second of two",
        "Q&A",
        "Q&A, the second…",
    ]


def test_files_go_in_the_order_shown_and_a_video_finds_its_own():
    shown = [media("z.jpg"), media("thumb.jpg", "video"), media("gone.jpg"), media("a.jpg")]
    names = ["7-a.jpg", "7-unrelated.mp4", "7-z.jpg", "77-other.jpg"]
    files = {f"data/tweets_media/{name}": b"." for name in names}
    (post,) = read(archive(tweet(7, extended_entities={"media": shown}), files=files))
    assert [file.name.rpartition("-")[2] for file in post.files] == [
        "z.jpg",
        "unrelated.mp4",
        "a.jpg",
    ]
    assert post.missing_files == 1


def test_odd_records_are_counted_and_odd_fields_ignored():
    odd = dict.fromkeys(["entities", "extended_entities", "edit_info", "novel"], (1, {"a": None}))
    found = read(script("window.YTD.tweets.part0", [7, {}, {"id": "1"}, tweet(2, **odd)]))
    assert [item.reason for item in found[:3]] == [*[Reason.UNREADABLE] * 2, Reason.BAD_DATE]
    assert found[3].text == "hello"


def test_records_may_straddle_what_is_held_in_memory(monkeypatch):
    monkeypatch.setattr(json_stream, "MAX_RECORD", 300)
    written = ["é" * (n % 20) + str(n) for n in range(200)]
    assert [p.text for p in read(archive(*(tweet(1, text) for text in written)))] == written


def test_a_count_that_differs_from_the_manifest_is_a_warning():
    content = archive(ONE, files={"data/manifest.js": manifest(tweets=2)})
    source = sources.of_file(io.BytesIO(content))
    assert len(list(source.items())) == 1
    assert source.warnings == ["manifest.js counts 2 tweets in tweets.js, which has 1."]


REFUSED = {
    "is empty": lambda: b"",
    "no archive": lambda: b"%PDF-1.7\n\0\1",
    "no archive from X": lambda: b"Dear diary,\nnothing today.\n",
    "has no tweets.js": lambda: zipped({"notes.txt": b"."}),
    "another ZIP": lambda: zipped({"twitter.zip": archive(ONE)}),
    "leads out": lambda: archive(ONE, files={"data/../../evil": b"."}),
    "leads out of it": lambda: archive(ONE, files={"/etc/evil": b"."}),
    "ZIP bomb": lambda: zipped({"data/tweets.js": b" " * 2**23}),
    "a ZIP bomb": lambda: archive(ONE, files={"data/tweets_media/20-a.mp4": bytes(2**23)}),
    "plain Deflate": lambda: zipped(LAYOUTS["unwrapped"], zipfile.ZIP_BZIP2),
    "damaged or cut short": lambda: archive(ONE)[:-30],
    "tweets.js is cut short": lambda: zipped({"tweets.js": tweets_js(ONE, ONE)[:-30]}),
    "is cut short": lambda: tweets_js(ONE)[:-1],
    "More follows": lambda: tweets_js(ONE) * 2,
    "Nested too deeply": lambda: b"window.YTD.tweets.part0 = " + b"[" * 100_000,
    "A record of over": lambda: tweets_js(tweet(1, "a" * 2**22)),
    "lacks data/tweets-part1.js": lambda: archive(
        ONE, files={"data/manifest.js": manifest(**{"tweets-part1": 5})}
    ),
    "not tweets": lambda: LAYOUTS["parts"]["data/deleted-tweets.js"],
    "not what its name says": lambda: zipped(
        {"tweets.js": LAYOUTS["parts"]["data/deleted-tweets.js"]}
    ),
    "one at a time": lambda: zipped({f"{n}/data/tweets.js": tweets_js(ONE) for n in "ab"}),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_refusals_name_their_cause(cause):
    with pytest.raises(BadArchive, match=cause):
        read(REFUSED[cause]())


def test_a_list_of_too_many_files_is_refused_unread(monkeypatch):
    monkeypatch.setattr(container, "MAX_LISTING_BYTES", 1000)
    with pytest.raises(BadArchive, match="too many files"):
        read(archive(ONE, files={str(n): b"" for n in range(30)}))


def test_a_link_out_of_a_folder_is_refused(tmp_path):
    (tmp_path / "secret").write_bytes(tweets_js(ONE))
    (tmp_path / "in").mkdir()
    (tmp_path / "in/tweets.js").symlink_to(tmp_path / "secret")
    with pytest.raises(BadArchive, match="leads out"), sources.of_path(tmp_path / "in"):
        pass


def test_a_damaged_zip_is_refused_or_read_right():
    good, chance, refusals = archive(ONE), random.Random(1), 0
    for _ in range(2000):
        damaged = bytearray(good)
        damaged[chance.randrange(len(good))] = chance.randrange(256)
        try:
            assert read(bytes(damaged)) == read(good)
        except BadArchive:
            refusals += 1
    assert refusals > 1000


@pytest.mark.parametrize(
    "content",
    [
        b"Account address,Show boosts,Notify on new posts,Languages\nbo@e.org,true,false,\n",
        '"Account address";"Show boosts"\r\n"@bo@E.org";TRUE\r\n;\r\n'.encode("utf-8-sig"),
        "My list\n\n\tAccount Address\tShow boosts\n0\t bo@e.org \ttrue\n".encode("utf-16"),
        b"sep=,\rAccount address,Show boosts\rhttps://e.org/@bo,true\r",
    ],
)
def test_lists_read_as_spreadsheets_save_them(content):
    assert read(content) == [Contact(Kind.FOLLOWS, "bo", "e.org")]


def test_a_list_must_be_what_it_is_said_to_be():
    assert read(b"bo@e.org\n", Kind.BLOCKS) == [Contact(Kind.BLOCKS, "bo", "e.org")]
    with pytest.raises(BadArchive, match="Set `list`"):
        read(b"bo@e.org\n")
    with pytest.raises(BadArchive, match="list of follows, not of blocks"):
        read(b"Account address,Show boosts\nbo@e.org,true\n", Kind.BLOCKS)


@pytest.mark.parametrize(
    "content",
    [
        "Café,bo@e.org\n".encode(),
        "Cafe\u0301,bo@e.org,\r\n".encode("utf-8-sig"),
        "\ufeffCafé\tbo@e.org\tnote\r\n".encode("utf-16-be"),
        "sep=;\nbo@e.org;Café\n".encode(),
    ],
)
def test_lists_with_titles_read_as_spreadsheets_save_them(content):
    assert [item.label for item in read(content, Kind.LISTS)] == ["Café", "Café: bo@e.org"]


def test_another_encoding_spares_addresses_and_is_warned_of_in_titles():
    assert read("bo@e.org,é\n".encode("cp1252"), Kind.BLOCKS) == [
        Contact(Kind.BLOCKS, "bo", "e.org")
    ]
    source = sources.of_file(io.BytesIO("A,a@e.org\nCafé,bo@e.org\n".encode("cp1252")), Kind.LISTS)
    assert len(list(source.items())) == 4
    assert "lost letters, first in line 2" in source.warnings[0]
