import gzip
from io import StringIO

import pytest
from django.core.management import CommandError, call_command

from accounts.models import Delivery, Follow, User
from transfer.follow_graph import loading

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
