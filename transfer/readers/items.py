"""What a reader finds in a file, whichever kind of file it is."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import IO, Any

from msgspec import Struct

from accounts.audiences import Audience, QuotePolicy
from notifications.policy import Policy
from tweets.polls.definition import Poll, PollDraft

MAX_FILES = 4  # Of one post.


class BadArchive(Exception):
    """The file cannot be taken as it is. The message says why."""


class Kind(StrEnum):
    """In the order of importing: blocks come first, so that they hold for the rest."""

    BLOCKS = "blocks"
    MUTES = "mutes"
    TWEETS = "tweets"
    MEDIA = "media"
    LIKES = "likes"
    BOOKMARKS = "bookmarks"
    FOLLOWS = "follows"
    LISTS = "lists"
    LIST_MEMBERS = "list_members"
    FOLLOWED_TAGS = "followed_tags"
    FILTERS = "filters"
    NOTES = "notes"
    MUTED_CONVERSATIONS = "muted_conversations"
    PROFILE = "profile"


LISTS = (Kind.FOLLOWS, Kind.BLOCKS, Kind.MUTES)
CSV_KINDS = (*LISTS, Kind.LISTS)


class Reason(StrEnum):
    """Why something is skipped. `transfer.imports.report` has each in words."""

    UNREADABLE = "unreadable"
    RETWEET = "retweet"
    CIRCLE = "circle"
    SUPERSEDED = "superseded"
    DUPLICATE = "duplicate"
    BAD_DATE = "bad_date"
    OUT_OF_RANGE = "out_of_range"
    EMPTY = "empty"
    TOO_LONG = "too_long"
    NOT_ALLOWED = "not_allowed"
    ALREADY_HERE = "already_here"
    DELETED_HERE = "deleted_here"
    MISSING = "missing"
    REFUSED = "refused"
    UNPOSTABLE = "unpostable"
    OTHER_SERVER = "other_server"
    NOT_FOUND = "not_found"
    YOURSELF = "yourself"
    BLOCKED = "blocked"
    POSTING_LIMIT = "posting_limit"
    FOLLOW_LIMIT = "follow_limit"
    MUTE_LIMIT = "mute_limit"
    ALREADY_SET = "already_set"
    INVALID = "invalid"
    EXPIRED = "expired"


class Loss(StrEnum):
    """What is missing from something that is imported. `transfer.imports.report` has the words."""

    REPLY = "reply"
    QUOTE = "quote"
    MENTION = "mention"
    POLL = "poll"
    OPEN_POLL = "open_poll"
    EMOJI = "emoji"
    EXTRA_FILES = "extra_files"
    EARLIER_VERSIONS = "earlier_versions"
    SHORTENED = "shortened"
    LOCAL_ONLY = "local_only"
    LONG_POST = "long_post"
    COMMUNITY_POST = "community_post"
    FOLLOWER = "follower"
    VOTE = "vote"


class File(Struct, frozen=True, array_like=True):
    name: str
    alt_text: str = ""
    focus: tuple[float, float] | None = None


class Post(Struct, kw_only=True, array_like=True):
    # Such as "x:20". It tells tweets apart within one account's imports, and means nothing else.
    key: str
    rank: int  # Orders the posts of one moment.
    created_ms: int
    text: str
    content_warning: str = ""
    sensitive: bool = False
    reply_to: str = ""
    quote_of: str = ""
    version_of: str = ""  # The same for all the edits of one tweet.
    files: tuple[File, ...] = ()
    missing_files: int = 0
    media_link: str = ""  # Goes back into the text if a file does not make it.
    mentions: dict[str, int] = {}  # Account ids on the server that exported it, by name.
    audience: Audience = Audience.PUBLIC
    language: str = ""
    poll: Poll | None = None
    edited_ms: int = 0
    versions: "tuple[Post, ...]" = ()  # Those that edits have replaced, oldest first.
    # For its text, if what it answers or quotes is not one of the account's tweets here.
    reply_link: str = ""
    quote_link: str = ""
    continues: str = ""  # The account's nearest tweet above it, if that is not the one it answers.
    lost: tuple[Loss, ...] = ()
    metadata: str = ""
    quote_policy: QuotePolicy = QuotePolicy.PUBLIC

    @property
    def removed_files(self) -> list[File]:
        """Those that only its earlier versions show."""
        files = {file.name: file for version in self.versions for file in version.files}
        return [file for name, file in files.items() if name not in {f.name for f in self.files}]


class Planned(Struct, frozen=True):
    """A scheduled tweet, whose post is dated for when it is due. The ids are those on `domain`."""

    post: Post
    poll: PollDraft | None
    domain: str
    reply_to_id: int | None
    quote_of_id: int | None


class Mark(Struct, frozen=True, array_like=True):
    """A like or a bookmark: of the exporter's own tweet if it has a `key`."""

    kind: Kind
    key: str
    tweet_id: int
    author_id: int
    created_ms: int


class Terms(Struct, frozen=True, array_like=True):
    """The options of a follow, and the terms of a mute."""

    retweets: bool = True
    notify: bool = False
    languages: tuple[str, ...] = ()
    notifications: bool = True
    expires_ms: int | None = None


class Contact(Struct, frozen=True, array_like=True):
    """An account to follow, block or mute. An export gives its id too."""

    kind: Kind
    username: str
    domain: str
    account_id: int | None = None
    terms: Terms = Terms()

    @property
    def address(self) -> str:
        return f"{self.username}@{self.domain}" if self.domain else self.username


class Preference(Struct, array_like=True):
    """A list or a member of one, a followed hashtag, a filter, a note or a muted conversation."""

    kind: Kind
    name: str  # A title, or the hashtag.
    fields: dict[str, Any] = {}
    contact: Contact | None = None
    account_id: int = 0  # The contact's here, once it is staged.

    @property
    def label(self) -> str:
        return ": ".join(filter(None, (self.name, self.contact.address if self.contact else "")))


class Skipped(Struct, frozen=True):
    kind: Kind
    reason: Reason
    label: str


Item = Post | Mark | Contact | Preference | Skipped


class Profile(Struct, frozen=True):
    id: int
    display_name: str
    bio: str
    protected: bool
    fields: list[tuple[str, str]]
    bot: bool
    notification_policy: Policy
    discoverable: bool
    pins: list[str]
    avatar: File | None
    header: File | None
    default_audience: Audience = Audience.PUBLIC
    default_language: str = ""
    metadata: str = ""
    default_quote_policy: QuotePolicy = QuotePolicy.PUBLIC
    default_sensitive: bool = False
    featured_tags: tuple[str, ...] = ()


@dataclass(kw_only=True)
class Source:
    """An opened file. Each kind of file has a subclass."""

    format: str
    fingerprint: str
    profile: Profile | None = None
    has_non_public_tweets: bool = False
    # These two are complete once `items` has ended.
    warnings: list[str] = field(default_factory=list)
    left_behind: dict[Loss, int] = field(default_factory=dict)

    def items(self) -> Iterator[Item]:
        """The same items in the same order each time, so that reading can resume."""
        raise NotImplementedError

    def scheduled(self) -> Iterator[Planned]:
        return iter(())

    def open(self, name: str) -> IO[bytes]:
        raise BadArchive(f"There is no {name}.")
