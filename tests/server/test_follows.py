import uuid
from functools import partial

from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.graph import counts
from accounts.models import Follow, FollowRequest, User
from integrations.models import ExternalAccount
from tests.client import Client
from tests.jobs import drain
from tests.races.together import together


def miscounted():
    return counts.recount_follows(list(User.objects.values_list("id", flat=True)))


def test_follows_show_at_once_notify_and_are_safe_to_repeat(app):
    ada, bob = app.member("ada"), app.member("bob")
    tweet_id = bob.tweet()
    assert ada.home() == []
    app.events()
    for _ in range(2):
        assert app.follow(("ada", "bob")) == {"following": 1, "requested": 0, "refused": []}
        assert ada.home() == [tweet_id]
        assert bob.get("/v1/users/me")["follower_count"] == 1
    drain()
    assert [each["type"] for each in bob.all("/v1/notifications")] == ["follow"]
    assert app.news() == [("follow.created", {"user_id": ada.id, "target_id": bob.id})]


def test_each_pair_meets_the_rules_of_an_ordinary_follow(app, settings):
    settings.FOLLOW_LIMIT = 2
    ada, _, cy, _, fay = map(app.member, ["ada", "bob", "cy", "eve", "fay"])
    dee = app.member("dee", protected=True)
    cy.block(ada)
    app.act("suspend", user_id=fay.id)
    targets = ["ada", "nobody", "cy", "fay", "dee", "dee", "bob", "bob", "eve"]
    result = app.follow(*(("ada", target) for target in targets))
    assert (result["following"], result["requested"]) == (2, 2)
    assert {targets[each["index"]]: each["code"] for each in result["refused"]} == {
        "ada": "self_target",
        "nobody": "not_found",
        "cy": "blocked",
        "fay": "not_found",
        "eve": "follow_limit",
    }
    assert "'nobody'" in result["refused"][1]["detail"]
    assert app.follow(("ada", "dee"))["requested"] == 1
    drain()
    assert [each["type"] for each in dee.all("/v1/notifications")] == ["follow_request"]
    dee.edit(protected=False)
    assert app.follow(("ada", "dee"))["following"] == 1
    assert (FollowRequest.objects.count(), miscounted()) == (0, 0)


def test_a_thousand_pairs_of_long_ids_take_a_few_statements(app):
    users = User.objects.bulk_create(User(username=f"u{n}") for n in range(40))
    ids = [str(uuid.uuid4()) * 7 for _ in users]
    ExternalAccount.objects.bulk_create(
        ExternalAccount(user=user, server=app.key.server, external_id=each)
        for user, each in zip(users, ids, strict=True)
    )
    pairs = [(one, other) for one in ids for other in ids if one != other]
    with CaptureQueriesContext(connection) as statements:
        assert app.follow(*pairs[:1000])["following"] == 1000
    assert len(statements) < 25
    assert (Follow.objects.count(), len(app.events(limit=1000)), miscounted()) == (1000, 1000, 0)
    for bad in (pairs[:1001], [["a"]], [["a", 1]], ["ab"], [["a", "\0"]]):
        assert "pairs" in app.post("/v1/server/follows", {"pairs": bad}, status=400)["errors"]


def test_batches_that_race_each_other_and_single_follows_count_once(app):
    people = [app.member(name) for name in "abcd"]
    pairs = [(a.name, b.name) for a in people for b in people if a is not b]
    batches = [{"pairs": pairs}, {"pairs": pairs[::-1]}]
    app.events()
    together(
        [partial(Client(app.token).post, "/v1/server/follows", each) for each in batches]
        + [partial(each.follow, people[0]) for each in people[1:]]
    )
    assert (Follow.objects.count(), len(app.events()), miscounted()) == (12, 12, 0)
