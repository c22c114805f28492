import io
import zipfile

from tests.transfer import archives
from transfer.imports import matching


def preferences(owner, friend, pest, tweet):
    def without_ids(path):
        return [each | {"id": None} for each in owner.all(path)]

    return {
        "lists": without_ids("/v1/lists"),
        "members": [owner.ids(f"/v1/lists/{each}/members") for each in owner.ids("/v1/lists")],
        "filters": without_ids("/v1/filters"),
        "tags": owner.all("/v1/followed-tags"),
        "accounts": [owner.get(f"/v1/users/{each.id}/relationship") for each in (friend, pest)],
        "muted": owner.get(f"/v1/tweets/{tweet}")["muted"],
    }


def test_preferences_survive_an_export_and_come_once_and_can_be_undone(ada, bob, cy, person):
    tweet, new = bob.tweet(), person()
    ada.follow(bob, body={"retweets": False, "notify": True, "languages": ["en", "fr"]})
    ada.mute(cy, body={"duration": 3600, "notifications": False})
    list_id = ada.post(
        "/v1/lists", {"title": "=A, b", "exclusive": True, "replies_policy": "none"}
    )["id"]
    ada.post(f"/v1/lists/{list_id}/members/{bob.id}"), ada.post("/v1/lists", {"title": "Empty"})
    for keyword in ("zebra", "gnu"):
        keywords = [{"keyword": keyword, "whole_word": False}]
        made = ada.post("/v1/filters", {"title": "Zoo", "expires_in": 60, "keywords": keywords})
    ada.post(f"/api/v2/filters/{made['id']}/statuses", {"status_id": tweet})
    ada.post("/v1/tags/Café/follow"), ada.post(f"/v1/tweets/{tweet}/mute")
    ada.post(f"/v1/users/{cy.id}/note", {"note": "Loud."})
    export, blank = archives.take(ada), preferences(new, bob, cy, tweet)

    planned = archives.imported(archives.bring(new, export, dry_run="true"))
    assert preferences(new, bob, cy, tweet) == blank
    job = archives.bring(new, export)
    assert archives.imported(job) == planned
    assert preferences(new, bob, cy, tweet) == preferences(ada, bob, cy, tweet) != blank
    assert archives.imported(archives.bring(new, export)) == {}
    archives.undo(new, job)
    assert preferences(new, bob, cy, tweet) == blank

    read, here = zipfile.ZipFile(io.BytesIO(export)).read, matching.domain()
    assert (
        read("lists.csv") == archives.take(ada, list="lists") == f'"\'=A, b",bob@{here}\n'.encode()
    )
    assert read("following_accounts.csv").decode().endswith(f'{here},false,true,"en, fr"\n')
    assert read("muted_accounts.csv").decode().endswith(f"{here},false\n")
    archives.bring(new, read("lists.csv"), list="lists")
    assert [each["title"] for each in new.all("/v1/lists")] == ["=A, b"]


def test_mastodons_files_are_read_with_their_columns(ada, bob, cy):
    header = "Account address,Show boosts,Notify on new posts,Languages"
    archives.bring(ada, f'{header}\nbob,FALSE,true,"en, fr"\ncy,,,French\n'.encode())
    archives.bring(ada, b"Account address,Hide notifications\nbob,true\ncy,false\n")
    names = ("following", "retweets", "notify", "languages", "muting_notifications")
    found = [ada.get(f"/v1/users/{each.id}/relationship") for each in (bob, cy)]
    assert [[each[name] for name in names] for each in found] == [
        [True, False, True, ["en", "fr"], True],
        [True, True, False, [], False],
    ]
    rows = "#1; a; b; c; d; e; f,bob\n猫,bob\n猫,cy\n猫,cy\n猫,far@away.example\n猫,ada\n,bob\n"
    job = archives.bring(ada, rows.encode(), list="lists")
    assert archives.imported(job) == {"lists": 2, "list_members": 4}
    assert archives.skipped(job) == {
        ("list_members", reason): 1 for reason in ("duplicate", "other_server", "unreadable")
    }
    assert [each["member_count"] for each in ada.all("/v1/lists")] == [3, 1]
