import pytest
from django.conf import settings

from tests.mastodon.apps import ids
from tests.media import samples
from tests.media.calls import fetch
from tweets.models import Tweet


@pytest.mark.parametrize("encoding", ["json", "form", "multipart"])
def test_a_status_is_the_same_in_every_encoding(ada, bob, encoding):
    parent = bob.tweet()
    media = [ada.app.upload(samples.photo())["id"] for _ in range(2)]
    body = {
        "status": "thé\r\nvert",
        "media_ids" if encoding == "json" else "media_ids[]": media,
        "in_reply_to_id": int(parent),
        "sensitive": "0",
    }
    status = ada.app.post("statuses/", body, encoding=encoding)
    assert status["content"] == "<p>thé<br />vert</p>"
    assert ids(status["media_attachments"]) == media
    assert (status["in_reply_to_id"], status["in_reply_to_account_id"]) == (parent, bob.id)
    assert status["sensitive"] is False


def test_parameters_may_come_in_the_query(ada):
    response = ada.app.http.post("/api/v1/statuses?status=hi&sensitive=1", content_type="")
    assert (response.json()["content"], response.json()["sensitive"]) == ("<p>hi</p>", True)


def test_content_is_escaped_and_linked(ada, bob):
    status = ada.app.toot('<b>"&"</b> @Bob @nobody #Thé\n\nexample.com/a?b=1&c=2')
    base = settings.BASE_URL
    assert status["content"] == (
        "<p>&lt;b&gt;&quot;&amp;&quot;&lt;/b&gt; "
        f'<span class="h-card" translate="no"><a href="{base}/@Bob" class="u-url mention">'
        "@<span>Bob</span></a></span> @nobody "
        f'<a href="{base}/tags/Th%C3%A9" class="mention hashtag" rel="tag">#<span>Thé</span></a>'
        '</p><p><a href="https://example.com/a?b=1&amp;c=2" target="_blank" '
        'rel="nofollow noopener noreferrer" translate="no"><span class="invisible"></span>'
        '<span class="">example.com/a?b=1&amp;c=2</span><span class="invisible"></span></a></p>'
    )
    assert [(m["id"], m["url"]) for m in status["mentions"]] == [(bob.id, f"{base}/@Bob")]
    assert status["tags"] == [{"name": "thé", "url": f"{base}/tags/Th%C3%A9"}]


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({"visibility": "Direct"}, "visibility"),
        ({"visibility": "local"}, "visibility"),
        ({"visibility": ["direct", "public"]}, "visibility"),
        ({"visibility": {"is": "direct"}}, "visibility"),
        ({"status": "x" * 281}, "status: This is 1 over"),
        ({"status": ""}, "empty"),
        ({"status": "a\0"}, "NUL"),
        ({"spoiler_text": "x" * 276}, "content warning, this is 1 over"),
        ({"sensitive": "perhaps"}, "true or false"),
        ({"media_ids": ["1"]}, "no upload"),
        ({"in_reply_to_id": "-1"}, "in_reply_to_id"),
    ],
)
def test_what_cannot_be_honoured_posts_nothing(ada, fields, cause):
    assert cause in ada.app.toot(expect=422, **fields)["error"]
    assert not Tweet.objects.exists()


def test_a_narrow_visibility_is_found_wherever_it_is_sent(ada):
    ada.app.post(
        "statuses", {"status": "x", "visibility": "public"}, visibility="direct", status=422
    )
    for encoding in ("form", "multipart"):
        for extra in ({"visibility": ["direct", "public"]}, {"poll[options][]": ["a", "b"]}):
            ada.app.post("statuses", {"status": "x", **extra}, encoding=encoding, status=422)
    assert not Tweet.objects.exists()


def test_the_defaults_that_apps_send_pass(ada):
    blanks = {"visibility": "", "in_reply_to_id": "", "spoiler_text": "", "scheduled_at": None}
    for poll in (None, {}, "", {"options": [], "expires_in": 86400, "multiple": False}):
        status = ada.app.toot(language="en", poll=poll, media_ids=[], sensitive=None, **blanks)
        assert status["visibility"] == "public"


def test_a_locked_account_posts_to_its_followers_alone(ada, anyone):
    ada.edit(protected=True)
    for visibility in ("private", "unlisted", "public"):
        status = ada.app.toot(visibility=visibility)
        assert status["visibility"] == "private"
        anyone.get(f"statuses/{status['id']}", status=404)


def test_an_idempotency_key_makes_one_status(ada):
    def post(text, **options):
        return ada.app.post(
            "statuses", {"status": text}, headers={"Idempotency-Key": "k"}, **options
        )

    assert post("one")["id"] == post("one")["id"]
    post("two", status=409)
    assert Tweet.objects.count() == 1


def test_deleting_returns_the_text_to_redraft(ada):
    posted = ada.app.toot("a < b", spoiler_text="maths")
    deleted = ada.app.delete(f"statuses/{posted['id']}")
    assert (posted["text"], posted["sensitive"]) == (None, True)
    assert (deleted["text"], deleted["spoiler_text"]) == ("a < b", "maths")
    ada.app.get(f"statuses/{posted['id']}", status=404)
    ada.app.delete(f"statuses/{posted['id']}", status=404)


def test_a_quote_shows_in_the_content_while_it_may_be_seen(ada, bob):
    plain, warned = bob.app.toot("<wise>"), bob.app.toot("ending", spoiler_text="film")
    quote = ada.app.toot("so true", quoted_status_id=plain["id"])
    assert quote["content"].startswith('<p>so true</p><p class="quote-inline">')
    assert plain["url"] in quote["content"]
    assert "&lt;wise&gt;" in quote["content"]
    covered = ada.app.toot("see", quote_id=warned["id"])["content"]
    assert ("film" in covered, "ending" in covered) == (True, False)
    bob.block(ada)
    hidden = ada.app.get(f"statuses/{quote['id']}")["content"]
    assert ("unavailable" in hidden, "wise" in hidden, "bob" in hidden) == (True, False, False)


def test_a_status_url_leads_to_its_page(ada):
    status = ada.app.toot()
    assert status["url"] == f"{settings.BASE_URL}/@ada/{status['id']}"
    assert settings.BASE_URL + fetch(status["url"])["Location"] == status["uri"]
    assert fetch(status["uri"]).status_code == 200


def test_a_boost_wraps_its_original(ada, bob):
    tweet = bob.tweet()
    ada.app.post(f"statuses/{tweet}/reblog", {"visibility": "direct"}, status=422)
    assert bob.app.get(f"statuses/{tweet}/reblogged_by") == []
    boost = ada.app.post(f"statuses/{tweet}/reblog", {"visibility": "unlisted"})
    assert (boost["account"]["id"], boost["reblog"]["id"]) == (ada.id, tweet)
    assert (boost["reblogged"], boost["reblog"]["reblogs_count"]) == (True, 1)
    assert ada.app.post(f"statuses/{tweet}/reblog")["id"] == boost["id"]
    assert bob.app.ids(f"statuses/{tweet}/reblogged_by") == [ada.id]
    undone = ada.app.post(f"statuses/{boost['id']}/unreblog")
    assert (undone["id"], undone["reblogged"], undone["reblog"]) == (tweet, False, None)


@pytest.mark.parametrize(
    ("action", "flag", "listed"),
    [("favourite", "favourited", "favourites"), ("bookmark", "bookmarked", "bookmarks")],
)
def test_marking_and_unmarking(ada, bob, action, flag, listed):
    tweet = bob.tweet()
    assert ada.app.post(f"statuses/{tweet}/{action}")[flag] is True
    assert (ada.app.ids(listed), bob.app.ids(listed)) == ([tweet], [])
    assert ada.app.post(f"statuses/{tweet}/un{action}")[flag] is False
    assert ada.app.ids(listed) == []


def test_a_context_is_depth_first_and_skips_what_is_hidden(ada, bob):
    root = ada.tweet()
    left, right = bob.tweet(reply_to=root), ada.tweet(reply_to=root)
    under_right, under_left = ada.tweet(reply_to=right), ada.tweet(reply_to=left)
    context = ada.app.get(f"statuses/{root}/context")
    assert ids(context["descendants"]) == [left, under_left, right, under_right]
    bob.delete(f"/v1/tweets/{left}")
    context = ada.app.get(f"statuses/{root}/context")
    assert ids(context["descendants"]) == [under_left, right, under_right]
    assert ids(ada.app.get(f"statuses/{under_left}/context")["ancestors"]) == [root]
