"""Mastodon.py, as it comes, against a real stack."""

import re
import time
from html import unescape

import httpx
import pytest
from mastodon import Mastodon, MastodonAPIError, MastodonUnauthorizedError

from idgen import Snowflake
from tests.media import samples
from tests.stack.harness import Stack, wait_for
from tests.stack.observe import sql

PASSWORD = "a long walk by the canal"
CALLBACK = "finch://signed-in"
PAST_THE_WINDOW = 830


@pytest.fixture(scope="module")
def stack():
    with Stack(env={"TWITE_RATE_LIMITS": "off"}) as running:
        yield running


def join(stack, name):
    """Sign up in the app, then sign in through the consent page as a browser would."""
    keys = Mastodon.create_app("Finch", api_base_url=stack.url, redirect_uris=CALLBACK)
    Mastodon(*keys, api_base_url=stack.url).create_account(
        name, PASSWORD, f"{name}@example.com", agreement=True
    )
    app = Mastodon(*keys, api_base_url=stack.url)
    url = app.auth_request_url(redirect_uris=CALLBACK, allow_http=True)
    with httpx.Client() as browser:
        hidden = re.findall(r'type="hidden" name="(\w+)" value="([^"]*)"', browser.get(url).text)
        form = {field: unescape(value) for field, value in hidden}
        sent_to = browser.post(url, data=form | {"username": name, "password": PASSWORD})
    code = httpx.URL(sent_to.headers["Location"]).params["code"]
    app.log_in(code=code, redirect_uri=CALLBACK, allow_http=True)
    return app


def history(stack, author, count):
    """Tweets of an hour ago, written straight to Postgres. Their ids, oldest first."""
    first = int(Snowflake(int(time.time() - 3600) * 1000))
    sql(
        stack.status()["database_url"],
        f"""INSERT INTO tweets_tweet (
            id, conversation_id, author_id, created_at, text, content_warning, sensitive, imported
        )
        SELECT id, id, {author.id}, now() - interval '1 hour', 'long ago', '', false, false
        FROM generate_series({first}, {first + count - 1}) id""",
    )
    return [str(first + place) for place in range(count)]


def test_two_people_talk(stack):
    ada, bob = join(stack, "ada"), join(stack, "bob")
    assert (ada.me().acct, ada.instance().title) == ("ada", "Twite")
    (found,) = bob.account_search("ada")
    assert bob.account_follow(found).following

    media = ada.media_post(samples.photo(), mime_type="image/jpeg", description="tiles")
    posted = ada.status_post("My #kitchen floor", media_ids=[media], idempotency_key="floor")
    (seen,) = wait_for(bob.timeline_home)
    assert (seen.id, seen.media_attachments[0].description) == (posted.id, "tiles")
    assert httpx.get(seen.media_attachments[0].url).headers["Content-Type"] == "image/jpeg"

    reply = bob.status_reply(seen, "Handsome")
    assert bob.status_reblog(seen).reblog.id == posted.id
    assert bob.status_favourite(seen).favourites_count == 1
    assert [each.id for each in ada.status_context(posted).descendants] == [reply.id]
    with pytest.raises(MastodonAPIError, match="1 over the limit"):
        bob.status_post("x" * 281)

    stack.drain()
    results = bob.search("kitchen")
    assert ([s.id for s in results.statuses], results.hashtags[0].name) == ([posted.id], "kitchen")
    told = sorted((each.type, each.account.acct) for each in ada.notifications())
    assert told == [(kind, "bob") for kind in ("favourite", "follow", "mention", "reblog")]
    bob.markers_set("home", posted.id)
    assert bob.markers_get(["home"])["home"].last_read_id == posted.id
    assert bob.status_delete(reply).text == "@ada Handsome"

    token = bob.access_token
    bob.revoke_access_token(allow_http=True)
    with pytest.raises(MastodonUnauthorizedError):
        Mastodon(access_token=token, api_base_url=stack.url).timeline_home()


def test_a_home_pages_past_its_window(stack):
    reader, writer = join(stack, "reader"), join(stack, "writer")
    author = writer.me()
    posted = history(stack, author, PAST_THE_WINDOW - 1)
    reader.account_follow(author)
    stack.drain()
    assert reader.timeline_home()[0].id == posted[-1]  # This fills the window.
    posted.append(writer.status_post("delivered to a full window").id)
    stack.drain()
    home = reader.fetch_remaining(reader.timeline_home(limit=40))
    assert [status.id for status in home] == posted[::-1]
    lowest = reader.timeline_home(min_id=posted[0], limit=5)
    assert [status.id for status in reader.fetch_previous(lowest)] == posted[10:5:-1]
