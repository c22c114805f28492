"""Two regions with one object store, a second host in the second region, and its promotion."""

from urllib.parse import urlsplit

import pytest

from tests.regions.sites import Regions
from tests.scale.seaweedfs import SeaweedFS
from tests.scale.site import UNLIMITED, Member
from tests.stack import slow
from tests.stack.harness import Stack, wait_for

pytestmark = [pytest.mark.scale, pytest.mark.alone]

HOME = "/v1/timeline/home"


@pytest.fixture(scope="module")
def regions():
    with SeaweedFS() as store:
        for name in ("TWITE_S3_PUBLIC_BUCKET", "TWITE_MEDIA_URL"):  # So that Twite serves them.
            del store.settings[name]
        with Regions(UNLIMITED, store=store) as both:
            yield both


def test_files_are_uploaded_and_downloaded_in_either_region(regions):
    ada = Member(regions.second.url, "ada")
    made = ada.send("POST", "/v1/media", files={"file": slow.noisy_png(1500)})
    media = made.raise_for_status().json()
    tweet = ada.tweet("A picture", media_ids=[media["id"]])
    path = urlsplit(media["url"]).path
    there = ada.send("GET", path, via=regions.first.url).raise_for_status().content
    assert len(there) > 2**20

    regions.http.sent.clear()
    assert ada.send("GET", path).content == there
    assert not regions.http.sent
    assert regions.s3.sent
    with regions.link.cut(regions.sql):  # Without a lease it comes by way of the first region.
        wait_for(lambda: not regions.has_lease())
        assert ada.send("GET", path).content == there
        assert ada.send("GET", path, headers={"Range": "bytes=5-9"}).content == there[5:10]
    regions.await_lease()

    export = f"/v1/exports/{ada.post('/v1/exports', {})['id']}/download"
    wait_for(lambda: ada.send("HEAD", export).is_success)
    archive = ada.send("GET", export).content
    bob = Member(regions.second.url, "bob")
    bob.send("POST", "/v1/imports", files={"file": archive}).raise_for_status()
    wait_for(lambda: bob.ids(f"/v1/timeline/user/{bob.id}"))

    ada.send("DELETE", f"/v1/tweets/{tweet}", via=regions.first.url).raise_for_status()
    assert ada.send("GET", path).status_code == 404


def test_another_hosts_follower_takes_over_and_keeps_the_cache(regions):
    status = regions.second.status()
    servers = {"REDIS_URL": status["redis_url"], "CELERY_BROKER_URL": status["broker_url"]}
    with Stack(env=regions.env | servers) as other:
        author, reader = Member(regions.first.url, "author"), Member(other.url, "reader")
        reader.post(f"/v1/users/{author.id}/follow")
        reader.comes_to_see(HOME, [before := author.tweet("before")])
        asked = "SELECT holder, generation FROM outbox_region"
        ((holder, generation),) = regions.near.sql(asked)
        with regions.far.frozen(regions.far.processes("relay")):
            author.send("DELETE", f"/v1/tweets/{before}").raise_for_status()
            wait_for(lambda: regions.near.sql(asked)[0][0] != holder)
            regions.await_lease()
            reader.comes_to_see(HOME, [during := author.tweet("during")])
        reader.comes_to_see(HOME, [during, author.tweet("after")])
        assert regions.generation() == generation
    regions.await_lease()


def test_a_backup_holds_no_region_and_the_second_region_restarts_without_a_refusal(
    regions, tmp_path
):
    regions.first.twite("backup", tmp_path / "backup")
    with Stack(env=regions.first.env) as restored:
        restored.stop()
        restored.twite("restore", tmp_path / "backup")
        assert "region" not in restored.start().twite("doctor", check=False).stdout
    cy = Member(regions.second.url, "cy")
    tweet, generation = cy.tweet("Still here"), regions.generation()
    regions.second.twite("restart")
    assert cy.ids(HOME) == [tweet]
    regions.await_lease()
    assert regions.generation() == generation


def restart_as_first(stack):
    stack.stop()
    stack.env = {name: value for name, value in stack.env.items() if "PRIMARY" not in name}
    stack.start()


def test_promotion_keeps_all_that_was_replicated_and_loses_the_rest(regions):
    """The procedure of docs/regions.md. No later test can use these regions."""
    first, second = regions.first, regions.second
    author, reader = Member(first.url, "writer"), Member(second.url, "watcher")
    reader.post(f"/v1/users/{author.id}/follow")
    kept, revived = author.tweet("kept"), author.tweet("deleted too late")
    reader.comes_to_see(HOME, [kept, revived])
    with regions.near.frozen(regions.near.processes("relay")):  # Its jobs are left undone.
        own = reader.tweet("@writer acknowledged in the second region")
        with regions.link.cut():
            lost = author.tweet("lost")
            author.send("DELETE", f"/v1/tweets/{revived}").raise_for_status()
            regions.near.end(regions.near.processes("web"))
            regions.near.end(regions.near.processes("relay"))
            first.stop()

            refused = second.twite("promote", check=False)
            assert "has every write up to" in refused.stdout
            assert "may be lost" in refused.stderr
            assert regions.replica.ask("SELECT pg_is_in_recovery()")
            for _ in range(2):
                assert "Promoted." in second.twite("promote", "--yes").stdout
            assert reader.send("GET", HOME).status_code == 503

    restart_as_first(second)
    author.url = second.url
    assert reader.ids(HOME) == [own, revived, kept]
    assert reader.send("GET", f"/v1/tweets/{lost}").status_code == 404
    wait_for(regions.has_lease, seconds=10)  # Now it means only that the cache is in use.
    reader.ids(HOME)
    new = author.tweet("after the promotion")
    author.send("DELETE", f"/v1/tweets/{revived}").raise_for_status()
    reader.comes_to_see(HOME, [new, own, kept])
    wait_for(lambda: "mention" in author.send("GET", "/v1/notifications").text)
    report = second.twite("doctor", check=False).stdout.splitlines()
    assert [line for line in report if "FAIL" in line] == ["FAIL  Postgres has fsync off"]


def test_a_planned_move_loses_nothing():
    with Regions(UNLIMITED) as regions:
        ada = Member(regions.first.url, "ada")
        with regions.link.cut():  # So that only Postgres's shutdown can bring this across.
            last = ada.tweet("The last one here")
            regions.first.process.terminate()
            wait_for(lambda: "shutting down" in regions.first.log("postgres"))
        regions.first.process.wait(45)
        regions.second.twite("promote", "--yes")
        restart_as_first(regions.second)
        assert ada.ids(HOME, via=regions.second.url) == [last]
