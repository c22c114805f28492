from functools import partial

from tests.api.routes import ALIKE, MEMBERS_READ, MEMBERS_SEND, Row, answering

Page = partial(Row, by_cookie=True, as_form=True)

TWEET = "/t/<str:short_id>"
ACCOUNT = "/@<str:username>"
LIST = "/lists/<id:list_id>"
CONVERSATION = "/conversations/<id:conversation_id>"

READ_UNLESS_BLOCKED = (303, 200, 404, 303, 200)
OWNER_READS = (303, 404, 404, 303, 200)
OWNER_SENDS = (403, 404, 404, 403, 303)
AUTHOR_READS = (303, 403, 404, 303, 200)
AUTHOR_SENDS = (403, 403, 404, 403, 303)
WORDS = {"key": "k", "text": "hello", "visibility": "public", "expires_in": "300"}
REPORT = {"reason": "spam"}

ROWS = [
    Page("GET /auth/sign_in", (200, 303, 303, 200, 303)),
    Page("POST /auth/sign_in", answering(400, ALIKE)),
    Page("GET /auth/sign_out", MEMBERS_READ),
    Page("POST /auth/sign_out", answering(303, ALIKE)),
    *(
        Page(f"GET /{name}", MEMBERS_READ)
        for name in ("home", "news", "bookmarks", "notifications", "conversations", "lists")
    ),
    Page("GET /compose", READ_UNLESS_BLOCKED, path="/compose?reply_to={tweet_id}"),
    Page("POST /compose", MEMBERS_SEND, WORDS),
    Page("POST /compose/length", (403, 200, 200, 403, 200)),
    Page("POST /compose/attachments", (403, 200, 200, 403, 200)),
    Page(f"GET {CONVERSATION}", OWNER_READS),
    Page(f"GET {CONVERSATION}/new", (303, 400, 400, 303, 400)),
    Page(f"POST {CONVERSATION}/remove", OWNER_SENDS),
    Page("GET /search", ALIKE, path="/search?q=({query})"),
    Page("POST /tags/<str:name>/follow", MEMBERS_SEND, path="/tags/{tag}/follow"),
    Page("POST /lists", MEMBERS_SEND, {"title": "Birds"}),
    *(Page(f"GET {LIST}{part}", OWNER_READS) for part in ("", "/edit", "/delete", "/members")),
    Page(f"POST {LIST}/edit", OWNER_SENDS, {"title": "Birds", "replies_policy": "list"}),
    Page(f"POST {LIST}/delete", OWNER_SENDS),
    Page(f"POST {LIST}/members", OWNER_SENDS, {"username": "other"}),
    Page(f"POST {TWEET}/react", (403, 303, 404, 403, 303), {"do": "like"}),
    Page(f"POST {TWEET}/vote", (403, 404, 404, 403, 404), {"choices": "0"}),
    Page(f"GET {TWEET}/edit", AUTHOR_READS),
    Page(f"POST {TWEET}/edit", AUTHOR_SENDS, WORDS),
    Page(f"GET {TWEET}/delete", AUTHOR_READS),
    Page(f"POST {TWEET}/delete", AUTHOR_SENDS),
    Page(f"GET {TWEET}/history", (200, 200, 404, 200, 200)),
    Page(f"POST {TWEET}/report", (403, 303, 404, 403, 400), REPORT),
    *(
        Page(f"GET {TWEET}/{part}", READ_UNLESS_BLOCKED)
        for part in ("report", "likes", "retweets", "quotes")
    ),
    Page(f"GET {TWEET}", (200, 200, 404, 200, 200)),
    Page(f"GET {ACCOUNT}", ALIKE),
    *(Page(f"GET {ACCOUNT}/{part}", READ_UNLESS_BLOCKED) for part in ("followers", "following")),
    *(Page(f"GET {ACCOUNT}/{part}", MEMBERS_READ) for part in ("lists", "block", "report")),
    Page(f"POST {ACCOUNT}/lists", MEMBERS_SEND),
    Page(f"POST {ACCOUNT}/report", (403, 303, 303, 403, 400), REPORT),
    Page("POST /accounts/<id:user_id>/relationship", (403, 303, 403, 403, 400), {"do": "follow"}),
]
