"""What a tweet answers and quotes comes with it, and the result counts what does not."""

from blocklist import terms
from tests.conftest import wipe
from tests.media import samples
from tests.transfer.archives import (
    archive,
    bring,
    lost,
    script,
    send_file,
    take,
    texts,
    timeline,
    tweet,
)

OWN, OTHER = "https://twitter.com/ada/status/1?s=20", "https://x.com/bob/status/77"


def linking(*links):
    urls = [{"url": f"https://t.co/L{at}", "expanded_url": link} for at, link in enumerate(links)]
    return {"entities": {"urls": urls}}


def long_posts(*written):
    notes = [{"createdAt": "2019-06-01T12:00:00Z", "core": {"text": text}} for text in written]
    return {"data/note-tweet.js": script("window.YTD.note_tweet.part0", notes)}


def quotes(person):
    return [(t["text"], t["quote_of"] and t["quote_of"]["text"]) for t in timeline(person)]


def test_a_quote_of_ones_own_tweet_is_real_and_another_keeps_its_link(ada):
    content = archive(
        tweet(1, "first", lang="iw"),
        tweet(2, "mine https://t.co/L0", **linking(OWN), lang="qme"),
        tweet(3, "https://t.co/L0 says so", **linking(OWN)),
        tweet(4, "his https://t.co/L0", **linking(OTHER)),
        tweet(5, "Long, and cut… https://t.co/L0", **linking(OTHER)),
        tweet(6, "Mine, and cut… https://t.co/L0", **linking(OWN)),
        tweet(7, "Self, and cut… https://t.co/L0", **linking("https://x.com/i/web/status/7")),
        files=long_posts(*(f"{word}, and cut no more" for word in ("Long", "Mine", "Self"))),
    )
    preview, job = bring(ada, content, dry_run="true"), bring(ada, content)
    assert quotes(ada) == [
        ("first", None),
        ("mine", "first"),
        (f"{OWN} says so", "first"),
        (f"his {OTHER}", None),
        (f"Long, and cut no more {OTHER}", None),
        ("Mine, and cut no more", "first"),
        ("Self, and cut no more", None),
    ]
    assert [t["language"] for t in timeline(ada)[:2]] == ["he", None]
    assert timeline(ada)[0]["quote_count"] == 3
    assert lost(job) == lost(preview) == {"quote": 2}
    assert job["lost"][0]["examples"] == ["x:4", "x:5"]
    assert job["warnings"] == [f"{job['lost'][0]['detail']}: 2."]


def test_a_quote_finds_an_earlier_import_and_the_last_version_of_an_edit(ada):
    edited = {"edit_info": {"initial": {"editTweetIds": ["2", "3"]}}}
    bring(ada, archive(tweet(1, "first")))
    later = archive(
        tweet(2, "tpyo", **edited),
        tweet(3, "typo", edit_info={"edit": {"initialTweetId": "2"}}),
        tweet(4, "a https://t.co/L0", **linking(OWN)),
        tweet(5, "b https://t.co/L0", **linking("https://x.com/ada/status/2")),
    )
    bring(ada, later)
    assert quotes(ada)[2:] == [("a", "first"), ("b", "typo")]


def test_what_an_x_archive_leaves_behind_is_counted(ada):
    community = script("window.YTD.community_tweet.part0", [{"tweet": tweet(9)}])
    files = {"data/community-tweet.js": community, **long_posts("Of no tweet")}
    job = bring(ada, archive(tweet(1, "@bob yes", reply_to=77), files=files))
    assert lost(job) == {"reply": 1, "long_post": 1, "community_post": 1}


def test_a_move_keeps_links_to_others_and_ones_own_thread(ada, bob, person, settings):
    settings.BASE_URL = "https://example.org"
    bob.follow(ada)
    root = ada.tweet("root")
    his = bob.tweet("his", reply_to=root)
    answer = ada.tweet("@bob answer", reply_to=his)
    gone = ada.tweet("gone", reply_to=answer)
    ada.tweet("last", reply_to=gone, visibility="unlisted")
    ada.tweet("quoting", quote_of=his)
    link = bob.get(f"/v1/tweets/{his}")["url"]
    ada.delete(f"/v1/tweets/{gone}")
    export = take(ada)
    wipe()
    settings.BASE_URL = "https://example.net"
    ada = person("ada")
    job = bring(ada, export)
    root, answer, last, quoting = timeline(ada)
    assert (answer["text"], last["text"]) == (f"@bob answer\n\n↳ {link}", "last")
    assert (answer["reply_to"], last["reply_to"]) == (root["id"], answer["id"])
    assert [url["url"] for url in quoting["entities"]["urls"]] == [link]
    assert lost(job) == {"reply": 2, "quote": 1, "mention": 1, "follower": 1}


def test_a_link_to_a_blocked_domain_is_not_added(ada, bob, cy, settings):
    settings.BASE_URL = "https://example.org"
    ada.tweet("answer", reply_to=bob.tweet())
    export = take(ada)
    terms.term("domain", "example.org").save()
    assert lost(bring(cy, export)) == {"reply": 1}
    assert texts(cy) == ["answer"]


def test_nor_is_a_link_to_a_tweet_that_was_deleted_here(ada, bob, cy):
    ada.tweet("answer", reply_to=(his := bob.tweet()))
    bob.delete(f"/v1/tweets/{his}")
    assert lost(bring(cy, take(ada))) == {"reply": 1}
    assert texts(cy) == ["answer"]


def test_a_jpeg_moves_byte_for_byte(ada, bob, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    ada.tweet(media_ids=[send_file(ada, "/v1/media", samples.photo(), 201)["id"]])
    bring(bob, take(ada))
    before, after = (timeline(each)[0]["media"][0]["url"] for each in (ada, bob))
    assert before != after
    assert ada.http.get(before).getvalue() == bob.http.get(after).getvalue()
