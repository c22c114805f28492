"""A moderator clears one part of a profile."""

import pytest

from tests.jobs import drain
from tests.media.calls import fetch, upload
from tests.moderation.desk import case_of, report, told


def me(person):
    return person.get("/v1/users/me")


@pytest.fixture
def spammer(ada):
    ada.edit(bio="Buy now", avatar_id=upload(ada)["id"], header_id=upload(ada)["id"])
    return ada


@pytest.mark.parametrize(
    ("part", "field"), [("avatar", "avatar_url"), ("header", "header_url"), ("bio", "bio")]
)
def test_only_that_part_goes_and_an_undo_brings_it_back(mod, spammer, bob, part, field):
    before = me(spammer)
    report(bob, user_id=spammer.id)
    action = mod.act(f"reports/{case_of(account=spammer.id)}/", f"clear_{part}")
    assert me(spammer) == before | {field: me(bob)[field]}
    assert part == "bio" or fetch(before[field]).status_code == 404
    assert told(spammer) == [f"clear_{part}"]
    assert f"Clear {part}" in mod.read("audit-log/")
    assert "No report is waiting" in mod.read("reports/")
    assert "Buy now" in mod.read(f"accounts/{spammer.id}/")
    assert f"has no {part}" in mod.submit(
        f"accounts/{spammer.id}/", action=f"clear_{part}", reason="x"
    )
    drain()
    mod.undo(action)
    drain()
    back = me(spammer)[field]
    assert back != me(bob)[field]
    assert back == "Buy now" if part == "bio" else fetch(back).status_code == 200


def test_an_undo_overwrites_nothing_newer(mod, spammer):
    taken = [mod.on_account(spammer, kind) for kind in ("clear_bio", "clear_avatar")]
    newer = spammer.edit(bio="Reformed", avatar_id=upload(spammer)["id"])
    for action in taken:
        mod.undo(action)
    drain()
    assert me(spammer) == newer
