from django.conf import settings

from tests.jobs import drain
from tests.mastodon.apps import ids
from tests.media import samples

DOMAIN = settings.BASE_URL.partition("//")[2]


def search(who, q, **query):
    found = who.app.get("/api/v2/search", q=q, **query)
    return ids(found["accounts"]), ids(found["statuses"]), [t["name"] for t in found["hashtags"]]


def test_an_accounts_statuses_can_be_narrowed(ada, bob):
    theirs = bob.tweet()
    tagged = ada.tweet("#Tea")
    threaded, reply = ada.tweet(reply_to=tagged), ada.tweet(reply_to=theirs)
    picture = ada.tweet(media_ids=[ada.app.upload(samples.photo())["id"]])
    boost = ada.app.post(f"statuses/{theirs}/reblog")["id"]
    path = f"accounts/{ada.id}/statuses"
    assert bob.app.ids(path, exclude_replies="true") == [boost, picture, threaded, tagged]
    assert bob.app.ids(path, exclude_reblogs="1") == [picture, reply, threaded, tagged]
    assert bob.app.ids(path, only_media="True", pinned="false") == [picture]
    assert bob.app.ids(path, tagged="tea") == [tagged]
    assert bob.app.ids("timelines/public", only_media="true") == [picture]
    assert bob.app.ids("timelines/public", remote="true") == []


def test_a_tag_timeline_combines_tags(ada, anyone):
    tea, both, milk = ada.tweet("#tea"), ada.tweet("#tea #milk"), ada.tweet("#milk")
    drain()
    assert anyone.ids("timelines/tag/TEA") == [both, tea]
    assert anyone.ids("timelines/tag/tea", **{"any[]": "milk"}) == [milk, both, tea]
    assert anyone.ids("timelines/tag/tea", **{"all[]": "milk"}) == [both]
    assert anyone.ids("timelines/tag/tea", **{"none[]": "milk"}) == [tea]
    assert anyone.ids("timelines/tag/tea", only_media="true") == []


def test_search_finds_all_three_kinds(ada, bob, person):
    teal = person("teal")
    first, second = bob.tweet("tea #teapot #teapot"), ada.tweet("#Tea #teacup")
    drain()
    assert search(ada, "tea") == ([teal.id], [second, first], ["tea", "teapot", "teacup"])
    assert search(ada, "#teap") == ([], [], ["teapot"])
    assert search(ada, "tea", type="statuses", offset=1) == ([], [first], [])
    assert search(ada, "tea", type="statuses", max_id=second) == ([], [first], [])
    assert search(ada, "tea", type="statuses", account_id=bob.id) == ([], [first], [])
    for half_typed in ("", "#", "@", "-", '"'):
        assert search(ada, half_typed) == ([], [], [])
    ada.app.get("/api/v2/search", q="x" * 501, status=422)


def test_hashtags_are_not_completed_from_hidden_tweets(ada, bob):
    bob.edit(protected=True)
    bob.tweet("#secretplan")
    assert (search(bob, "#secret")[2], search(ada, "#secret")[2]) == (["secretplan"], [])


def test_our_own_addresses_resolve_and_others_do_not(ada, bob):
    status = bob.app.toot()
    for url in (status["url"], status["uri"]):
        assert search(ada, url, resolve="true") == ([], [status["id"]], [])
    for name in (status["account"]["url"], "@bob", f"@bob@{DOMAIN}"):
        assert search(ada, name)[0] == [bob.id]
    assert search(ada, "bob@elsewhere.example")[0] == []
    assert ada.app.get("accounts/lookup", acct=f"BOB@{DOMAIN}")["id"] == bob.id
    ada.app.get("accounts/lookup", acct="bob@elsewhere.example", status=404)
    bob.block(ada)
    assert search(ada, status["url"]) == search(bob, "ada") == ([], [], [])
    assert search(bob, "ada", resolve="true") == ([ada.id], [], [])


def test_account_search_can_keep_to_those_followed(ada, bob, person):
    bobby = person("bobby")
    ada.follow(bobby)
    assert ada.app.ids("accounts/search", q="bob") == [bob.id, bobby.id]
    assert ada.app.ids("accounts/search", q="bob", following="true", limit=1) == [bobby.id]
