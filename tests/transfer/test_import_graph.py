import gzip
from io import BytesIO, StringIO

import pytest
from django.core.management import CommandError, call_command

from accounts.models import Delivery, Follow, User
from transfer.follow_graph import edge_list, loading

PLAIN = b"1 2\n2 3\n"
SAME_GRAPH = {
    "gzip": gzip.compress(PLAIN),
    "tabs": b"1\t2\n2\t3",
    "commas and a header": b"follower,followee\n1,2\n2,3\n",
    "semicolons, a BOM and CRLF": b"\xef\xbb\xbfsep=;\r\n1;2\r\n2;3\r\n",
    "CR": b"1 2\r2 3\r",
    "comments": b"# caf\xe9\n% more\n\n1  2 # one\n 2 3\n",
    "quotes and empty cells": b'"Wer folgt","Wem",\n"1", "2",\n,,\n002,3,\n',
    "UTF-16": "1\t2\r\n2\t3\r\n".encode("utf-16"),
    "usernames": b"Source,Target\nu1,@u2\nU2,u3\n",
    "a header that puts the followee first": b"followee_id,follower_id\n2,1\n3,2\n",
    "repeats": PLAIN + PLAIN,
}


@pytest.fixture
def load(servers, tmp_path):
    def load(content):
        (tmp_path / "edges").write_bytes(content)
        call_command("import_graph", tmp_path / "edges", stdout=(out := StringIO()))
        return out.getvalue()

    return load


def follows():
    return sorted(Follow.objects.values_list("source__username", "target__username"))


@pytest.mark.parametrize("content", SAME_GRAPH.values(), ids=SAME_GRAPH)
def test_files_as_people_save_them(load, content, monkeypatch):
    monkeypatch.setattr("core.cache.generation.TRUST_SECONDS", 0.01)
    assert load(content).startswith("Added 3 accounts and 2 follows.")
    assert follows() == [("u1", "u2"), ("u2", "u3")]


def pairs(written):
    edges = edge_list.read(BytesIO(written.encode() if isinstance(written, str) else written))
    named = [[edges.usernames[at] for at in side] for side in (edges.followers, edges.followees)]
    return list(zip(*named, strict=True))


@pytest.mark.parametrize(("one", "other"), [("1", "2"), ("u1", "u2")], ids=["numbers", "names"])
@pytest.mark.parametrize(
    ("follower", "followee"),
    [
        ("follower_id", "user_id"),
        ("FollowerId", "UserId"),
        ("Follower screen name", "Screen name"),
        ("followers", "account"),
        ("followed_by", "id"),
        ("follower", "blogger"),
        ("user_id", "following_id"),
        ("user", "follows"),
        ("user_id", "friend_id"),
        ("follower", "following"),
        ("following_user_id", "followed_user_id"),
        ("account_id", "target_account_id"),
        ("from_user_id", "to_user_id"),
        ("FromNodeId", "ToNodeId"),
    ],
)
def test_columns_are_read_by_their_titles_in_either_order(follower, followee, one, other):
    assert pairs(f"{follower},{followee}\n{one},{other}\n") == [("u1", "u2")]
    assert pairs(f"{followee},{follower}\n{other},{one}\n") == [("u1", "u2")]


@pytest.mark.parametrize(
    "written",
    [
        "follower,followee,since\n1,2,2020-01-31\n2,3,\n",
        "follower followee since\n1 2 2020-01-31 12:00:00\n2 3 1700000000\n",
        "id,user_id,follower_id,followed_at\n7,2,1,2020\n8,3,2,2021\n",
        "Source;Target;Type;Id;Label;Weight\r\n1;2;Directed;0;;1,0\r\n2;3;Directed;1;;1,0\r\n",
        "follower,source,followee,follower_count\n1,web,2,9\n2,,3,9\n",
        'note,follower,followee\n"Lee, A: #1\n# https://e.org",1,2\n\n# end\n,2,3\n',
        ",follower,followee\n0,1.0,2\n1,2.0,3\n",
        "#,followee,follower\n1,2,1\n2,3,2\n",
        "Follow graph\nfollower,followee\n1,2\n2,3\n",
        "Follow graph\nfollower followee\nu1 u2\nu2 u3\n",
        "Who follows whom,,\nExported:,31/01/2024,\n,,\nfollowee,follower,since\n2,1,x\n3,2,y\n",
        "Followers, by account\nsource,target\nu1,u2\nu2,u3\n",
        "Our graph as of May\nnode1,node2\n1,2\n2,3\n",
        "# Nodes: 3\n# user_id\tfollower_id\n2\t1\n3\t2\n",
        "# followers of each user\n1 2\n2 3\n",
        "follower,followee\n1,2\n\ufefffollower,followee\n2,3\n",
        "1|2|2020-01-31\n2|3|2020-02-01\n\x1a",
        "follower,followee,note\n1,2,café\n2,3,\n".encode("cp1252"),
        "\ufefffollowee\tfollower\r\n2\t1\r\n3\t2".encode("utf-16-be"),
        gzip.compress("1,2\r\n2,3\r\n".encode("utf-16")),
    ],
    ids=repr,
)
def test_captions_and_other_columns_are_passed_over(written):
    assert pairs(written) == [("u1", "u2"), ("u2", "u3")]


def test_accounts_named_like_titles_are_no_header_below_a_pair():
    assert pairs("ann bob\nsource target\n") == [("ann", "bob"), ("source", "target")]


@pytest.mark.parametrize("header", ["author,reader", "creator,subscriber", "influencer_id,fan_id"])
def test_an_audience_follows_its_author(header):
    assert pairs(f"{header}\n2,1\n") == [("u1", "u2")]
    assert pairs(f"{header}\nann,bob\n") == [("bob", "ann")]


def test_lines_are_counted_across_chunks():
    with pytest.raises(edge_list.BadEdgeList, match="Line 70001 "):
        pairs("1 2\r\n" * 70_000 + "3")


def test_the_command_says_how_it_read_the_header(load):
    said = load(b"Our graph\nuser_id,follower_id\n2,1\n")
    assert "Took line 2 for a header: 'follower_id' follows 'user_id'." in said
    assert "Skipped 1 lines above the header." in said
    assert follows() == [("u1", "u2")]


def test_a_first_line_of_usernames_is_no_header(load):
    load(b"user1 user2\nuser2 ann\n")
    assert follows() == [("user1", "user2"), ("user2", "ann")]


def test_repeating_adds_nothing_and_self_follows_are_reported(load, monkeypatch):
    monkeypatch.setattr(loading, "PAIRS_A_BATCH", 2)
    content = b"1 2\n3 3\n3 2\n2 1\n"
    assert "Skipped 1 self-follows" in load(content)
    assert load(content).startswith("Added 0 accounts and 0 follows.")
    counts = User.objects.order_by("username").values_list("follower_count", "following_count")
    assert list(counts) == [(1, 1), (2, 1), (0, 1)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"1 2\n\n3\n", "Line 3 is not a follower and a followee"),
        (b"1 2\n3 4 5\n", "Line 2 is not a follower and a followee"),
        (b"1,2\n3,1.2E+17\n", "Line 2: '1.2E.17' is neither"),
        (b"1 2\n" + b"9" * 30 + b" 2\n", "Line 2"),
        (b"PK\3\4\0\0", "Line 1 is not a line of text"),
        (gzip.compress(b"1" * 10**7), "Line 1 is not a line of text"),
        (gzip.compress(PLAIN)[:-6], "cut short"),
        (b"follower,source\n1,2\n", "titles in line 1 do not say who follows whom"),
        (b"user_id,follow_id\n1,2\n", "do not say who follows whom"),
        (b"a,b,c\n1,2,3\n", "do not say who follows whom"),
        (b"user_id,user_name,follower_id\n1,ann,2\n", "do not say who follows whom"),
        (b"1,2,3\n2,3,4\n", "Line 1 .* Give it a header"),
        (b",follower,followee\n0,1,\n", "Line 2 is not a follower and a followee"),
        (b'follower,followee,note\n1,2,"open\n2,3,\n', "Line 2 has a quotation mark"),
        (b"1,2\nfollowee,follower\n3,2\n", "Line 2 is a header below other rows"),
        (b"# nothing\n", "no `follower followee` pair"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_and_loads_nothing(load, content, cause):
    with pytest.raises(CommandError, match=cause):
        load(content)
    assert not User.objects.exists()


def test_a_file_overrides_no_block_and_no_protection(load, ada, bob, cy):
    ada.block(bob)
    cy.edit(protected=True)
    assert "Skipped 3 follows across a block" in load(b"ada bob\nbob ada\nada cy\ncy ADA\n")
    assert follows() == [("cy", "ada")]


def test_warm_homes_and_celebrities_follow_the_import(load, ada, bob, settings):
    settings.CELEBRITY_THRESHOLD = 2
    tweet = bob.tweet()
    assert ada.home() == []
    load(b"ada bob\n7 bob\n")
    assert ada.home() == [tweet]
    assert User.objects.get(delivery=Delivery.CELEBRITY).username == "bob"
