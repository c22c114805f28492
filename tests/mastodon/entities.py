"""The fields that Mastodon 4.5 documents for each entity, and which entity each route gives.

A type is a Python type, a pattern, a set of values, a dict, a list of one type, or a tuple of
alternatives. A name that ends in ? may be left out. Nothing may be null unless it says so.
"""

import re

ID = re.compile(r"[0-9]+")
URL = re.compile(r"https?://\S+")
SOCKET = re.compile(r"wss?://\S+")
TIME = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{3}Z")
HTML = re.compile(r"|<p[ >].*</p>", re.DOTALL)
VISIBILITY = {"public", "unlisted", "private", "direct"}
EMPTY = [()]
DONE = object()  # An empty object.


def each(kind, names):
    return dict.fromkeys(names.split(), kind)


FIELD = {"name": str, "value": str, "verified_at": (TIME, None)}
ACCOUNT = {
    "id": ID,
    "note": HTML,
    "created_at": TIME,
    "discoverable": (bool, None),
    "last_status_at": (re.compile(r"\d{4}-\d\d-\d\d"), None),
    **each(str, "username acct display_name"),
    **each(URL, "url avatar avatar_static header header_static"),
    **each(bool, "locked bot group"),
    "fields": [FIELD],
    "emojis": EMPTY,
    **each(int, "statuses_count followers_count following_count"),
}
CREDENTIALS = ACCOUNT | {
    "source": {
        "privacy": VISIBILITY,
        "fields": [FIELD],
        "sensitive": bool,
        "follow_requests_count": int,
        **each(str, "note language"),
    },
    # The pages of 4.2 call the first two integers. Servers send strings, as later pages say.
    "role": {**each(str, "id permissions name color"), "highlighted": bool},
}
SIZE = {"width": int, "height": int, "size": re.compile(r"\d+x\d+"), "aspect": float}
MEDIA = {
    "id": ID,
    "type": {"image", "gifv", "video"},
    "remote_url": (URL, None),
    "description": (str, None),
    "blurhash": re.compile(r"\S{6,}"),
    "meta": each(SIZE, "original small"),
    **each(URL, "url preview_url"),
}
UPLOAD = MEDIA | {"url": (URL, None)}
POLL = {
    "id": ID,
    "expires_at": (TIME, None),
    "votes_count": int,
    "voters_count": (int, None),
    "options": [{"title": str, "votes_count": (int, None)}],
    "own_votes": [int],
    "emojis": EMPTY,
    **each(bool, "expired multiple voted"),
}
SCHEDULED = {
    "id": ID,
    "scheduled_at": TIME,
    "media_attachments": [MEDIA],
    "params": {
        "text": str,
        "visibility": VISIBILITY,
        "poll": (None, {"options": [str], "expires_in": int}),
        "media_ids": (None, [ID]),
        "sensitive": (bool, None),
        **each((str, None), "spoiler_text language idempotency"),
    },
}
LIST = {"id": ID, "title": str, "replies_policy": {"followed", "list", "none"}, "exclusive": bool}
APPLIED = {
    "id": ID,
    "context": [{"home", "notifications", "public", "thread", "account"}],
    "expires_at": (TIME, None),
}
OUTLINE = APPLIED | {"title": str, "filter_action": {"warn", "hide", "blur"}}
KEYWORD = {"id": ID, "keyword": str, "whole_word": bool}
FILTER_STATUS = each(ID, "id status_id")
FILTER = OUTLINE | {"keywords": [KEYWORD], "statuses": [FILTER_STATUS]}
FILTER_V1 = APPLIED | {"phrase": str, **each(bool, "whole_word irreversible")}
FILTER_RESULT = {
    "filter": OUTLINE,
    "keyword_matches": ([str], None),
    "status_matches": ([ID], None),
}
STATUS = {
    "id": ID,
    "created_at": TIME,
    "account": ACCOUNT,
    "content": HTML,
    "visibility": VISIBILITY,
    "spoiler_text": str,
    "media_attachments": [MEDIA],
    "mentions": [{"id": ID, "username": str, "acct": str, "url": URL}],
    "tags": [{"name": str, "url": URL}],
    "edited_at": (TIME, None),
    "quote": (None, {"state": {"accepted", "deleted", "revoked", "unauthorized", "muted_account"}}),
    "quote_approval": {"automatic": [str], "manual": [str], "current_user": str},
    **each(URL, "uri url"),
    "emojis": EMPTY,
    "filtered": [FILTER_RESULT],
    "poll": (POLL, None),
    "card": None,
    **each((str, None), "language text"),
    **each((ID, None), "in_reply_to_id in_reply_to_account_id"),
    **each(int, "reblogs_count favourites_count replies_count quotes_count"),
    **each(bool, "sensitive favourited reblogged muted bookmarked pinned"),
}
STATUS["reblog"] = (None, STATUS | {"reblog": None})
RELATIONSHIP = {
    "id": ID,
    "note": str,
    "languages": [str],
    **each(bool, "following showing_reblogs notifying followed_by blocking blocked_by muting"),
    **each(bool, "muting_notifications requested requested_by domain_blocking endorsed"),
}
NOTIFICATION = {
    "id": ID,
    "type": {
        "mention",
        "status",
        "quote",
        "update",
        "quoted_update",
        "poll",
        "reblog",
        "favourite",
        "follow",
        "follow_request",
    },
    "created_at": TIME,
    "account": ACCOUNT,
    "status?": STATUS,
}
CONVERSATION = {"id": ID, "unread": bool, "accounts": [ACCOUNT], "last_status": (STATUS, None)}
GROUP = {
    "group_key": str,
    "type": NOTIFICATION["type"],
    "sample_account_ids": [ID],
    "latest_page_notification_at?": TIME,
    **each(int, "notifications_count most_recent_notification_id"),
    **each(ID, "page_min_id? page_max_id? status_id?"),
}
GROUPS = {
    "accounts": [ACCOUNT],
    "partial_accounts?": [
        {k: ACCOUNT[k] for k in ("id", "acct", "url", "avatar", "locked", "bot")}
    ],
    "statuses": [STATUS],
    "notification_groups": [GROUP],
}
REQUEST = {
    "account": ACCOUNT,
    "last_status?": (STATUS, None),
    **each(ID, "id notifications_count"),
    **each(TIME, "created_at updated_at"),
}
SUMMARY = {"summary": each(int, "pending_requests_count pending_notifications_count")}
TAG = {"name": str, "url": URL, "history": list}
FEATURED_TAG = {"name": str, "url": URL, "last_status_at": ACCOUNT["last_status_at"]} | each(
    ID, "id statuses_count"
)
CONFIGURATION = {
    "accounts": {"max_featured_tags": int},
    "statuses": each(int, "max_characters max_media_attachments characters_reserved_per_url"),
    "media_attachments": {
        "supported_mime_types": [str],
        **each(int, "image_size_limit image_matrix_limit"),
        **each(int, "video_size_limit video_frame_rate_limit video_matrix_limit"),
    },
    "polls": each(int, "max_options max_characters_per_option min_expiration max_expiration"),
}
SERVER = {**each(str, "title description version"), "languages": [str], "rules": list}
# The pages of 4.2 omit that the contact is null where none is set. Later ones say so.
CONTACT = (ACCOUNT, None)
INSTANCE_V1 = SERVER | {
    "urls": {"streaming_api": SOCKET},
    "stats": each(int, "user_count status_count domain_count"),
    "thumbnail": (URL, None),
    "configuration": CONFIGURATION,
    "contact_account": CONTACT,
    **each(str, "uri short_description email"),
    **each(bool, "registrations approval_required invites_enabled"),
}
INSTANCE_V2 = SERVER | {
    "domain": str,
    "source_url": URL,
    "api_versions": {"mastodon": int},
    "icon": list,
    "usage": {"users": {"active_month": int}},
    "thumbnail": {"url": URL},
    "configuration": CONFIGURATION
    | {"urls": each(SOCKET, "streaming streaming_api"), "translation": {"enabled": bool}},
    "registrations": {"enabled": bool, "approval_required": bool, "message": (str, None)},
    "contact": {"email": str, "account": CONTACT},
}
PUSH_SUBSCRIPTION = {
    "id": int,
    "endpoint": URL,
    "standard": bool,
    "alerts": each(bool, "mention status reblog follow follow_request favourite poll update"),
    "server_key": str,
    "policy": {"all", "followed", "follower", "none"},
}
REPORT = {
    "id": ID,
    "category": {"spam", "legal", "violation", "other"},
    "comment": str,
    "created_at": TIME,
    "action_taken_at": (TIME, None),
    "target_account": ACCOUNT,
    **each(bool, "action_taken forwarded"),
    **each(([ID], None), "status_ids rule_ids"),
}
MARKER = {"last_read_id": ID, "version": int, "updated_at": TIME}
PREFERENCES = {
    "posting:default:visibility": VISIBILITY,
    "posting:default:language": (str, None),
    "reading:expand:media": {"default", "show_all", "hide_all"},
    **each(bool, "posting:default:sensitive reading:expand:spoilers"),
}

# The first that matches the path after /api/.
ANSWERS = {
    r"v1/timelines/list/\d+": [STATUS],
    r"v1/accounts/\d+/note": RELATIONSHIP,
    r"v1/accounts/\d+/lists": [LIST],
    r"v1/followed_tags|v1/featured_tags/suggestions": [TAG],
    r"v1/(accounts/\d+/)?featured_tags.*": (FEATURED_TAG, [FEATURED_TAG], DONE),
    # These give a list to a GET, one entity to a write, and nothing to a DELETE.
    r"v1/lists/\d+/accounts": ([ACCOUNT], DONE),
    r"v1/lists.*": (LIST, [LIST], DONE),
    r"v1/filters.*": (FILTER_V1, [FILTER_V1], DONE),
    r"v2/filters/.*keywords.*": (KEYWORD, [KEYWORD], DONE),
    r"v2/filters/.*statuses.*": (FILTER_STATUS, [FILTER_STATUS], DONE),
    r"v2/filters.*": (FILTER, [FILTER], DONE),
    r"v1/timelines/(home|direct|public|tag/.*)|v1/(favourites|bookmarks|accounts/\d+/statuses)": [
        STATUS
    ],
    r"v1/statuses/\d+/context": each([STATUS], "ancestors descendants"),
    r"v1/statuses/\d+/source": {"id": ID, "text": str, "spoiler_text": str},
    r"v1/statuses/\d+/\w+_by|v1/accounts/(search|\d+/follow(ers|ing))": [ACCOUNT],
    r"v1/statuses": (STATUS, SCHEDULED, [STATUS]),
    r"v1/statuses/\d+/quotes": [STATUS],
    r"v1/statuses/\d+/history": [
        {
            name: STATUS[name]
            for name in [
                "content",
                "spoiler_text",
                "sensitive",
                "created_at",
                "account",
                "media_attachments",
                "emojis",
            ]
        }
    ],
    r"v1/statuses.*": STATUS,
    r"v1/polls/.*": POLL,
    r"v1/scheduled_statuses": [SCHEDULED],
    r"v1/scheduled_statuses/\d+": (SCHEDULED, {}),
    r"v1/accounts": (
        {"token_type": {"Bearer"}, "access_token": str, "scope": str, "created_at": int},
        [ACCOUNT],
    ),
    r"v1/accounts/\w+_credentials|v1/profile/\w+": CREDENTIALS,
    r"v1/accounts/(lookup|\d+)": ACCOUNT,
    r"v1/accounts/relationships": [RELATIONSHIP],
    r"v1/accounts/familiar_followers": [{"id": ID, "accounts": [ACCOUNT]}],
    r"v1/accounts/\d+/((un)?(follow|block|mute)|remove_from_followers)": RELATIONSHIP,
    r"v1/follow_requests/\d+/\w+": RELATIONSHIP,
    r"v1/(blocks|follow_requests)": [ACCOUNT],
    r"v1/mutes": [ACCOUNT | {"mute_expires_at": (TIME, None)}],
    r"v1/notifications": [NOTIFICATION],
    r"v1/notifications/\d+": NOTIFICATION,
    r"v[12]/notifications/unread_count": {"count": int},
    r"v[12]/notifications/policy": SUMMARY,
    r"v1/notifications/requests": [REQUEST],
    r"v1/notifications/requests/\d+": REQUEST,
    r"v2/notifications/.+/accounts": [ACCOUNT],
    r"v2/notifications(/(?!clear)[^/]+)?": GROUPS,
    r"v[12]/notifications/.+": {},
    r"v1/conversations": [CONVERSATION],
    r"v1/conversations/\d+": {},
    r"v1/conversations/.+": CONVERSATION,
    r"v1/emails/confirmations": {},
    r"v1/markers": each(MARKER, "home? notifications?"),
    r"v1/media": MEDIA,
    r"v2/media|v1/media/\d+": (UPLOAD, DONE),
    r"v2/search": {"accounts": [ACCOUNT], "statuses": [STATUS], "hashtags": [TAG]},
    r"v1/tags/.+": TAG,
    r"v1/push/subscription": (PUSH_SUBSCRIPTION, DONE),
    r"v1/reports": REPORT,
    r"v1/preferences": PREFERENCES,
    r"v1/instance/rules": [{"id": ID, "text": str, "hint": str}],
    r"v1/instance/(extended_description|privacy_policy)": {
        "updated_at": (TIME, None),
        "content": str,
    },
    r"v1/instance/terms_of_service.*": {"effective_date": str, "effective": bool, "content": str},
    r"v1/announcements": [
        {
            "id": ID,
            "content": str,
            **each(bool, "all_day read"),
            **each(TIME, "published_at updated_at"),
            **each((TIME, None), "starts_at ends_at"),
            **each(list, "mentions statuses tags emojis reactions"),
        }
    ],
    r"v1/announcements/\d+/dismiss|v1/suggestions/\d+": DONE,
    r"v1/trends(/tags)?": [TAG | {"history": [each(str, "day uses accounts")]}],
    r"v1/(suggestions|directory)": [ACCOUNT],
    r"v2/suggestions": [{"source": {"staff", "past_interactions"}, "account": ACCOUNT}],
    r"oembed": {"type": {"rich"}, "version": {"1.0"}, "html": str, **each(int, "width height")},
    r"v1/instance": INSTANCE_V1,
    r"v2/instance": INSTANCE_V2,
    r".*": EMPTY,
}


def check(path, status, body):
    route = path.removeprefix("/api/").removesuffix("/")
    kind = next(kind for pattern, kind in ANSWERS.items() if re.fullmatch(pattern, route))
    found = list(faults(body, kind if status < 300 else {"error": str}))
    assert not found, f"{path}: {found}"


def faults(value, kind, at=""):
    if isinstance(kind, dict) and isinstance(value, dict):
        for key, inner in kind.items():
            if (name := key.removesuffix("?")) in value:
                yield from faults(value[name], inner, f"{at}.{name}")
            elif name == key:
                yield f"{at}.{name} is missing"
    elif isinstance(kind, list) and isinstance(value, list):
        for item in value:
            yield from faults(item, kind[0], f"{at}[]")
    elif not _is(value, kind):
        yield f"{at} is {value!r}"


def _is(value, kind):
    if kind is DONE:
        return value == {}
    if isinstance(kind, tuple):
        return any(not list(faults(value, option)) for option in kind)
    if isinstance(kind, re.Pattern):
        return isinstance(value, str) and kind.fullmatch(value)
    if isinstance(kind, set):
        return isinstance(value, str) and value in kind
    return value is None if kind is None else type(value) is kind
