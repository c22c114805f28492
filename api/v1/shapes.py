"""Response bodies. These structs are both what is sent and what the OpenAPI schema describes."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from api.http.fields import ID_SCHEMA
from core.errors import Code

Id = Annotated[str, Meta(extra_json_schema=ID_SCHEMA)]
Time = Annotated[str, Meta(extra_json_schema={"format": "date-time"})]
Url = Annotated[str, Meta(extra_json_schema={"format": "uri"})]
Visibility = Annotated[
    str,
    Meta(
        description="`public`, `unlisted`, `followers` or `mentioned`. More may be added.",
        examples=["public"],
    ),
]
QuotePolicy = Annotated[
    str,
    Meta(
        description="Who may quote it, besides its author: `public`, `followers` or `nobody`.",
        examples=["public"],
    ),
]
Metadata = Annotated[dict[str, Any] | None, Meta(description="What an app has attached to it.")]
NextCursor = Annotated[
    str | None, Meta(description="Only null means the end; a page may be short.")
]


class ProfileField(Struct, gc=False):
    name: str
    value: str


class User(Struct, gc=False):
    id: Id
    username: str
    display_name: str
    bio: str
    fields: list[ProfileField]
    bot: bool
    discoverable: bool
    metadata: Metadata
    avatar_url: Url
    header_url: Url
    verified: bool
    protected: bool
    created_at: Time
    pinned_tweet_id: Id | None
    pinned_tweet_ids: Annotated[list[Id], Meta(description="Newest pin first.")]
    follower_count: int
    following_count: int
    tweet_count: int


class Entity(Struct):
    """`start` and `end` count code points and cover the sigil; `text` leaves it out."""

    text: str
    start: int
    end: int


class Mention(Entity):
    user_id: Id


class Link(Entity):
    url: str


class Entities(Struct):
    mentions: list[Mention]
    hashtags: list[Entity]
    cashtags: list[Entity]
    urls: list[Link]


class Focus(Struct, gc=False):
    """Each from -1 to 1: x from left to right, and y from bottom to top."""

    x: float
    y: float


class Media(Struct, gc=False):
    """The two URLs are null unless it is ready."""

    id: Id
    type: Literal["image", "gif", "video"]
    state: Literal["processing", "ready", "failed"]
    url: Url | None
    preview_url: Url | None
    width: int | None
    height: int | None
    alt_text: str
    blurhash: str | None
    focus: Focus | None
    error: Annotated[str, Meta(description="Why it failed, if it did.")] | UnsetType = UNSET


class PollOption(Struct, gc=False):
    text: str
    vote_count: Annotated[int | None, Meta(description="Null while the totals are hidden.")]


class Poll(Struct, gc=False):
    id: Id
    options: list[PollOption]
    multiple: bool
    expires_at: Time
    expired: bool
    voter_count: int
    own_votes: list[int]


class Gone(Struct, gc=False):
    """A tweet that is deleted or hidden from you."""

    id: Id
    reply_to: Id | None
    unavailable: Annotated[bool, Meta(extra_json_schema={"const": True})]


class TweetId(Struct, gc=False, forbid_unknown_fields=True):
    """What a quoted tweet quotes in its turn."""

    id: Id


def one_of(*shapes: str, nullable: bool = False) -> Meta:
    """msgspec describes only tagged unions of structs, and the contract's have no tag."""
    options = [{"$ref": f"#/components/schemas/{name}"} for name in shapes]
    return Meta(extra_json_schema={"anyOf": options + ([{"type": "null"}] if nullable else [])})


class Tweet(Struct, gc=False):
    """A retweet has no text of its own, and repeats its original's counts and marks."""

    id: Id
    url: Url
    text: str
    content_warning: str | None
    sensitive: bool
    visibility: Visibility
    quote_policy: QuotePolicy
    language: str | None
    imported: bool
    created_at: Time
    edited_at: Time | None
    author: User
    reply_to: Id | None
    reply_to_user_id: Id | None
    conversation_id: Id
    retweet_of: "Tweet | None"
    quote_of: Annotated[Any, one_of("Tweet", "Gone", "TweetId", nullable=True)]
    media: list[Media]
    poll: Poll | None
    metadata: Metadata
    entities: Entities
    like_count: int
    retweet_count: int
    reply_count: int
    quote_count: int
    liked: bool
    retweeted: bool
    bookmarked: bool
    muted: Annotated[bool, Meta(description="Whether you have muted its conversation.")]
    filtered: Annotated[Sequence[Id], Meta(description="Your filters that it matches here.")]


TweetOrGone = Annotated[Any, one_of("Tweet", "Gone")]


class Relationship(Struct):
    following: bool
    requested: bool
    followed_by: bool
    blocking: bool
    muting: bool
    muting_notifications: bool
    mute_expires_at: Time | None
    retweets: Annotated[bool, Meta(description="Whether you follow its retweets too.")]
    notify: Annotated[bool, Meta(description="Whether you are notified of its every post.")]
    languages: Annotated[list[str], Meta(description="Those you follow it in. Empty for all.")]
    note: Annotated[str, Meta(description="Your private note on it.")]


class App(Struct):
    id: Id
    name: str
    website: str | None


class Token(Struct):
    id: Id
    name: str
    scopes: list[str]
    created_at: Time
    current: bool
    app: App | None


class SignedIn(Struct):
    user: User
    token: Annotated[str, Meta(description="Shown only here: the server keeps just its hash.")]


class SignedUp(Struct):
    user: User
    token: str | None
    state: Literal["active", "unconfirmed", "pending"]


class UserList(Struct):
    data: list[User]
    next_cursor: NextCursor


class TokenList(Struct):
    data: list[Token]
    next_cursor: NextCursor


class TweetList(Struct):
    data: list[Tweet]
    next_cursor: NextCursor


class Home(TweetList):
    poll_cursor: Annotated[str, Meta(description="Pass the first page's as `since` to poll.")]


class Problem(Struct):
    """An error, as RFC 9457 describes."""

    type: str
    title: str
    status: int
    code: Annotated[str, Meta(extra_json_schema={"enum": [code.slug for code in Code]})]
    detail: str
    errors: dict[str, list[str]] | UnsetType = UNSET
