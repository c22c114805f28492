import io

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts import signup
from attachments import uploads
from blocklist import terms as blocklist
from blocklist.models import BlockedTerm
from core.errors import Problem
from tests.accounts.members import PASSWORD, sign_up

WORDS = {
    "Crétin": (
        [
            "you CRETIN!",
            "ｃｒｅｔｉｎ",
            "#crétin",
            "cre\u200btin",
            "𝐜𝐫𝐞𝐭𝐢𝐧",
            "a_cretin",
            "cre\u0301tin",
        ],
        ["cretinous", "cre tin"],
    ),
    "buy followers": (
        ["Buy\nfollowers now", "buy-followers", "buy+followers"],
        ["buy my followers", "buy"],
    ),
    "Straße": (["STRASSE"], ["strassen"]),
    "詐欺": (["これは詐欺です", "詐 欺", "詐\u0303欺"], ["詐称と欺瞞"]),
    "バカ": (["ﾊﾞｶだ"], ["ハカ"]),
    "바보": (["너 바보", "바보야", "이바보들"], ["시바 보다", "바봉"]),
    "멍청 이": (["멍청이", "멍청 이들"], ["멍청한 이"]),
    "c++": (["I write C++.", "c++17", "Ｃ＋＋"], ["vitamin C", "c+", "abc++", "C#"]),
    "f#": (["F# is fun"], ["F major", "f #music"]),
    "18+": (["18+ only", "(18+)"], ["18 May", "118+", "18 + 2"]),
    ".net": (["the .NET way"], ["a net", "done. Net result"]),
    "#ad": (["great #Ad"], ["an ad", "#add"]),
    "idiot!": (["an idiot"], ["idiotic"]),
    "spam*": (["just spam"], ["spammy"]),
    "Æther": (["aether"], ["ether"]),
    "мой": (["Мой дом"], ["мои дома"]),
    "🇽🇰": (["go 🇽🇰"], ["go 🇽🇽"]),
    "कमल": (["एक कमल"], ["कमाल"]),
    "🖕": (["so🖕🏽"], ["👍"]),
}
DOMAINS = {
    "https://www.Spam.example/offer": (
        [
            *("see spam.example.", "HTTP://a.b.SPAM.example:8080/x", "http://me@spam.example"),
            *(
                "ｓｐａｍ．ｅｘａｍｐｌｅ",
                "見てspam.example。次",
                "spam。example",
                "http://spam%2Eexample",
            ),
        ],
        ["notspam.example", "spam.example.org", "spam example", "no-spam.example"],
    ),
    "xn--bcher-kva.de": (["https://bücher.de", "xn--bcher-kva.de"], ["bucher.de", "xn--.de"]),
}


def block(mod, kind, *terms, **fields):
    return mod.submit("block-lists/add/", kind=kind, terms="\r\n".join(terms), **fields)


@pytest.mark.parametrize(("kind", "table"), [("word", WORDS), ("domain", DOMAINS)])
def test_a_term_is_seen_through_its_disguises_and_only_whole(kind, table, mod, ada):
    assert f"Added {len(table)} " in block(mod, kind, *table, "", *table, whole_domains="on")
    for refused, allowed in table.values():
        statuses = {
            text: ada.send("post", "/v1/tweets", {"text": text}).status_code
            for text in refused + allowed
        }
        assert statuses == dict.fromkeys(refused, 400) | dict.fromkeys(allowed, 201)


def test_the_author_is_told_the_field_and_the_term(mod, ada, stranger):
    block(mod, "word", "Zebra")
    block(mod, "domain", "spam.example")
    problem = ada.post("/v1/tweets", {"text": "hi", "content_warning": "zebra"}, status=400)
    assert problem["errors"] == {"content_warning": ["This server does not allow “Zebra”."]}
    problem = ada.patch("/v1/users/me", {"bio": "www.spam.example"}, status=400)
    assert problem["errors"] == {"bio": ["This server does not allow links to spam.example."]}
    for field in ("display_name", "username"):
        assert field in ada.patch("/v1/users/me", {field: "zebra_1"}, status=400)["errors"]
    assert "username" in sign_up("zebra", status=400)["errors"]
    form = {"username": "zebra", "email": "zebra@example.org", "password": PASSWORD}
    assert "does not allow “Zebra”" in stranger.http.post("/auth/sign_up", form).text


def test_unblocking_holds_at_once_and_a_repeat_still_gets_its_tweet(mod, ada):
    once = {"headers": {"Idempotency-Key": "k"}}
    tweet = ada.post("/v1/tweets", {"text": "zebra"}, **once)
    block(mod, "word", "zebra")
    assert ada.post("/v1/tweets", {"text": "zebra"}, **once)["id"] == tweet["id"]
    mod.bulk("block-lists", "unblock", [BlockedTerm.objects.get().id])
    ada.tweet("zebra")
    assert "@mona Unblock word zebra" in mod.read("audit-log/")


def test_a_bad_line_is_named_and_nothing_is_added(mod):
    assert "“com” is not a domain" in block(mod, "domain", "spam.example", "com")
    assert "“?!” has no letter" in block(mod, "word", "zebra", "?!")
    assert "1,001 lines" in block(mod, "word", *map(str, range(1001)))
    assert not BlockedTerm.objects.exists()


def test_a_check_is_one_query_however_many_the_words(mod):
    block(mod, "word", *(f"word{n} x" for n in range(100)))
    with CaptureQueriesContext(connection) as queries:
        blocklist.check(text=" ".join(f"word{n} a{n}.example" for n in range(100)), bio="y")
    assert len(queries) == 1


def test_entries_of_release_1_follow_today_s_rules_before_and_after_they_are_anchored(mod, ada):
    for text, key in (("c++", "c"), ("바보", "바보"), ("æon", "æon"), ("aeon", "aeon")):
        BlockedTerm.objects.create(kind="word", text=text, key=key, head=key)
    for _ in range(2):
        texts = ("vitamin C", "C++", "바보야", "ÆON")
        answers = [ada.send("post", "/v1/tweets", {"text": text}) for text in texts]
        assert [each.status_code for each in answers] == [201, 400, 400, 400]
        blocklist.anchor_old_entries()
    assert not BlockedTerm.objects.filter(anchor="").exists()
    assert "Added 1 " in block(mod, "word", "c", "C++")


def test_the_services_check_whoever_calls_them(mod, ada):
    block(mod, "word", "zebra")
    with pytest.raises(Problem, match="does not allow"):
        signup.sign_up(username="zebra", email="z@example.org", password=PASSWORD, address="")
    with pytest.raises(Problem, match="does not allow"):
        uploads.store(int(ada.id), io.BytesIO(), alt_text="a zebra")
    with pytest.raises(Problem, match="does not allow"):
        uploads.describe(int(ada.id), 1, "a zebra")


@pytest.mark.parametrize(("narrow", "wide"), [("바보", "바 보"), ("18+", "18 +")])
def test_a_phrase_that_matches_more_is_not_taken_for_a_duplicate(narrow, wide):
    assert blocklist.term("word", narrow).key != blocklist.term("word", wide).key
    blocklist.term("word", narrow).save()
    blocklist.check(text=wide)
    blocklist.term("word", wide).save()
    with pytest.raises(Problem):
        blocklist.check(text=wide)


def test_a_new_korean_entry_is_stored_as_release_1_looks_it_up():
    entry = blocklist.term("word", "바보 같은")
    assert (entry.head, entry.key) == ("바보", "바보 같은")


@pytest.mark.parametrize("rest", ["/one", "?v=1", "#top", ":8080"])
def test_a_link_to_one_page_blocks_its_domain_only_when_that_is_meant(mod, rest):
    link = f"https://www.video.example{rest}"
    assert "would block all of video.example" in block(mod, "domain", "a.example", link)
    assert not BlockedTerm.objects.exists()
    assert "every page and subdomain: a.example" in block(mod, "domain", "https://a.example/")
    assert "subdomain: video.example" in block(mod, "domain", link, whole_domains="on")


def test_one_page_can_be_blocked_as_a_phrase(mod, ada):
    block(mod, "word", "video.example/one")
    ada.post("/v1/tweets", {"text": "https://www.video.example/one?t=3"}, status=400)
    ada.tweet("https://www.video.example/two")
