"""An upgrade as docs/operations.md describes it: `git pull`, then `twite restart`."""

import itertools
import time

from tests.drill.crew import Crew
from tests.ops.visitors import visitor
from tests.stack.observe import own_processes, sql
from tests.upgrade.members import Member
from twitter.stack.processes import living


def test_a_restart_into_todays_code_drops_no_request_and_loses_no_write(release, new_stack):
    stack = new_stack(command=release.command, env={"TWITE_RATE_LIMITS": "off"}).start()
    old = own_processes(stack)
    release.assert_runs(*old)
    ada, bob = Member.join(stack.url, "ada"), Member.join(stack.url, "bob")
    bob.post(f"/v1/users/{ada.id}/follow")
    kept, numbers = [], itertools.count()

    def write():
        """Each request has a new connection, so old and new processes take turns."""
        kept.append(ada.tweet(f"kite {next(numbers)} for @bob"))
        bob.post(f"/v1/tweets/{kept[-1]}/like")
        ada.delete(f"/v1/tweets/{(deleted := ada.tweet('a mistake'))}")
        assert bob.send("GET", f"/v1/tweets/{deleted}").status_code == 404

    def read():
        for path in ("/v1/timeline/home", "/v1/notifications", "/api/v1/timelines/home"):
            kept_alive.get(path, params={"limit": 3}).raise_for_status()

    # Nothing is retried, so any failure ends the test.
    with (
        visitor(stack, bob.token) as kept_alive,
        Crew(write, size=1, pause=0.1).at_work(),
        Crew(read, size=2, pause=0.1).at_work(),
    ):
        time.sleep(1)
        release.pull()
        before = len(kept)
        assert stack.twite("restart").stdout == "Restarted.\n"
        assert len(kept) > before + 3
        time.sleep(1)

    assert living(old) == []
    assert "Do a full restart" in stack.twite("doctor", check=False).stdout
    stack.drain()
    assert sql(stack.status()["database_url"], "SELECT array_agg(handler) FROM outbox_job") is None
    home = bob.all("/v1/timeline/home", limit=100)
    assert [(each["id"], each["like_count"]) for each in home] == [(i, 1) for i in kept[::-1]]
    assert bob.ids("/v1/search", q="kite", limit=100) == kept[::-1]
    for member, kind in ((ada, "like"), (bob, "mention")):
        notified = member.all("/v1/notifications", types=kind, limit=100)
        assert sorted(each["tweet"]["id"] for each in notified) == kept
    assert " ERROR " not in "".join(map(stack.log, ("web", "relay", "worker")))
