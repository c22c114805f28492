"""Mastodon's response entities. A default is the value for a feature that Twite lacks."""

from typing import Any

from msgspec import UNSET, Raw, Struct, UnsetType

Nothing = tuple[()]


class Field(Struct, gc=False):
    name: str
    value: str
    verified_at: None = None


class Account(Struct, gc=False):
    id: str
    username: str
    acct: str
    display_name: str
    note: str
    url: str
    uri: str
    avatar: str
    avatar_static: str
    header: str
    header_static: str
    locked: bool
    created_at: str
    statuses_count: int
    followers_count: int
    following_count: int
    last_status_at: None = None
    bot: bool = False
    group: bool = False
    discoverable: bool = True
    fields: list[Field] | Nothing = ()
    emojis: Nothing = ()


class MediaAttachment(Struct):
    id: str
    type: str
    url: str | None
    preview_url: str
    description: str | None
    meta: dict[str, dict[str, Any]]
    blurhash: str
    remote_url: None = None


class Mention(Struct, gc=False):
    id: str
    username: str
    acct: str
    url: str


class Tag(Struct, gc=False):
    name: str
    url: str


class PollOption(Struct, gc=False):
    title: str
    votes_count: int | None


class Poll(Struct, gc=False):
    id: str
    expires_at: str
    expired: bool
    multiple: bool
    votes_count: int
    voters_count: int
    options: list[PollOption]
    voted: bool
    own_votes: tuple[int, ...]
    emojis: Nothing = ()


class Quote(Struct, gc=False):
    state: str
    quoted_status: "Status | None"


class ShallowQuote(Struct, gc=False):
    state: str
    quoted_status_id: str


class QuoteApproval(Struct, frozen=True, gc=False):
    automatic: tuple[str, ...] = ()
    manual: Nothing = ()
    current_user: str = "denied"


class Status(Struct, gc=False):
    id: str
    uri: str
    url: str
    created_at: str
    account: Raw  # An `Account`, encoded once for all its statuses.
    content: str
    visibility: str
    sensitive: bool
    spoiler_text: str
    in_reply_to_id: str | None
    in_reply_to_account_id: str | None
    reblog: "Status | None"
    media_attachments: list[MediaAttachment] | Nothing
    mentions: list[Mention] | Nothing
    tags: list[Tag] | Nothing
    reblogs_count: int
    favourites_count: int
    replies_count: int
    favourited: bool
    reblogged: bool
    bookmarked: bool
    pinned: bool
    quotes_count: int = 0
    quote: Quote | ShallowQuote | None = None
    quote_approval: QuoteApproval = QuoteApproval()
    text: str | None = None  # Only when it has just been deleted.
    muted: bool = False
    application: None = None
    language: str | None = None
    edited_at: str | None = None
    poll: Poll | None = None
    card: None = None
    emojis: Nothing = ()
    filtered: list[dict[str, object]] | Nothing = ()


class Notification(Struct, gc=False):
    id: str
    type: str
    created_at: str
    group_key: str
    account: Account
    status: Status | UnsetType = UNSET


class Relationship(Struct, gc=False):
    id: str
    following: bool
    showing_reblogs: bool
    followed_by: bool
    requested: bool
    requested_by: bool
    blocking: bool
    blocked_by: bool
    muting: bool
    muting_notifications: bool
    notifying: bool
    languages: list[str]
    note: str
    muting_expires_at: str | None
    domain_blocking: bool = False
    endorsed: bool = False
