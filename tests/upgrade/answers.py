"""What a site answers to its members, recorded on one release and compared on another."""

from urllib.parse import urlencode

READERS = ("stranger", "ada", "bob", "cy", "private", "pest", "app")
SIGNED_OUT = ("revoked", "gone")
OWN = """
    /v1/users/me /v1/users/me/account /v1/tokens /v1/timeline/home /v1/notifications /v1/bookmarks
    /v1/blocks /v1/mutes /v1/follow-requests /v1/notices /v1/imports /v1/exports
    /v1/timeline/public /v1/timeline/tag/kites /v1/search?q=kites /v1/users/by/gone
    /api/v1/accounts/verify_credentials /api/v1/apps/verify_credentials /api/v1/preferences
    /api/v1/timelines/home /api/v1/timelines/public /api/v1/timelines/tag/kites /api/v1/tags/kites
    /api/v1/notifications /api/v1/bookmarks /api/v1/favourites /api/v1/blocks /api/v1/mutes
    /api/v1/follow_requests /api/v1/markers?timeline[]=home /api/v2/search?q=kites
"""
OF_AN_ACCOUNT = """
    /v1/users/{} /v1/timeline/user/{} /v1/users/{}/relationship /v1/users/{}/likes
    /v1/users/{}/followers /v1/users/{}/following /v1/users/{}/mutuals
    /api/v1/accounts/{}/statuses /api/v1/accounts/{}/followers
    /api/v1/accounts/relationships?id[]={}
"""
OF_A_TWEET = ["/v1/tweets/{}", "/api/v1/statuses/{}"]
OF_A_CONVERSATION = """
    /v1/tweets/{}/thread /v1/tweets/{}/likes /v1/tweets/{}/retweets /v1/tweets/{}/quotes
    /api/v1/statuses/{}/context /api/v1/statuses/{}/favourited_by /api/v1/statuses/{}/source
"""
# Small, so that most lists have cursors.
PAGE_SIZE = 2
# A cursor's inside may change, and so may the wording of an error. Release 1 had one blurhash, and
# an empty key for push.
OPAQUE = {"next_cursor", "poll_cursor", "detail", "blurhash", "vapid_key"}


def record(community):
    """By reader and link. The links hold the cursors that this release gave out."""
    answers = {}
    for reader, path in _questions(community):
        link = first = f"{path}{'&' if '?' in path else '?'}limit={PAGE_SIZE}"
        while link:
            response = community.members[reader].send("GET", link)
            answers[reader, link] = _answer(response)
            link = _next_page(first, response)
    for link in set(_files(list(answers.values()))):
        answers["ada", link] = _answer(community.ada.send("GET", link))
    return answers


def changes(community, recorded):
    """Ask again, and yield each value that is gone or different. New fields are welcome."""
    for (reader, link), before in recorded.items():
        now = _answer(community.members[reader].send("GET", link))
        yield from differences(_with_native_quotes(before), now, f"{reader}: {link} ")


def _with_native_quotes(value):
    """Release 1 had none, so it showed a quote as a block in the content, and told of a mention."""
    if isinstance(value, list):
        return [_with_native_quotes(item) for item in value]
    if not isinstance(value, dict):
        return value
    now = {key: _with_native_quotes(item) for key, item in value.items()}
    own, is_quote, block = value.get("content", "").partition("<blockquote><p>")
    if is_quote:
        lines = block.removesuffix("</blockquote>").replace("</p><p>", "<br />")
        now["content"] = f'{own}<p class="quote-inline">{lines}'
    if now.get("type") == "mention" and "<blockquote>" in value.get("status", {}).get(
        "content", ""
    ):
        now["type"] = "quote"
    return now


def differences(before, now, place=""):
    if isinstance(before, dict) and isinstance(now, dict):
        for key, value in before.items():
            if key not in now:
                yield f"{place}.{key} is gone"
            elif key not in OPAQUE or None in (value, now[key]):
                yield from differences(value, now[key], f"{place}.{key}")
    elif isinstance(before, list) and isinstance(now, list) and len(before) == len(now):
        for index, pair in enumerate(zip(before, now, strict=True)):
            yield from differences(*pair, f"{place}[{index}]")
    elif before != now:
        yield f"{place} was {before!r:.200} and is {now!r:.200}"


def _questions(community):
    tweets = community.tweets
    yield from ((reader, path) for reader in READERS for path in OWN.split())
    yield from ((reader, "/v1/users/me") for reader in SIGNED_OUT)
    for reader in ("stranger", "ada", "bob", "pest"):
        for account in (community.ada, community.private):
            yield from ((reader, path.format(account.id)) for path in OF_AN_ACCOUNT.split())
        yield from ((reader, path.format(i)) for path in OF_A_TWEET for i in tweets.values())
        yield from ((reader, path.format(tweets["plain"])) for path in OF_A_CONVERSATION.split())


def _answer(response):
    is_json = "json" in response.headers.get("Content-Type", "")
    return {
        "status": response.status_code,
        "body": response.json() if is_json else response.content,
        "has_next_link": "next" in response.links,
    }


def _next_page(first, response):
    if "next" in response.links:
        return response.links["next"]["url"]
    body = response.json()
    cursor = isinstance(body, dict) and body.get("next_cursor")
    return cursor and f"{first}&{urlencode({'cursor': cursor})}"


def _files(value):
    """The links to media and to exports, anywhere in an answer."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _files(item)
    elif isinstance(value, str) and ("/media/" in value or value.endswith("/download")):
        yield value
