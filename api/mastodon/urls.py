"""Include this after any other route under /api/, for it ends by answering all that is left."""

from django.urls import path

import tweets.lists
from accounts.graph import edges, lists
from api.mastodon import (
    absent,
    accounts,
    conversations,
    credentials,
    instance,
    listing,
    media,
    notifications,
    polls,
    quotes,
    reactions,
    relationships,
    reports,
    scheduled,
    search,
    statuses,
    timelines,
)
from api.mastodon.reactions import reaction
from api.mastodon.relationships import changing
from api.mastodon.view import View
from tweets import bookmarks, likes, posting

_ACCOUNT = "v1/accounts/<id:user_id>"
_STATUS = "v1/statuses/<id:tweet_id>"
_REQUEST = "v1/follow_requests/<id:user_id>"

VIEWS: dict[str, type[View]] = {
    "v1/timelines/home": timelines.Home,
    "v1/timelines/public": timelines.Public,
    "v1/timelines/tag/<str:tag>": timelines.Tagged,
    "v1/notifications": notifications.Notifications,
    "v1/notifications/clear": notifications.Clear,
    "v1/notifications/<id:notification_id>": notifications.Notification,
    "v1/notifications/<id:notification_id>/dismiss": notifications.Dismiss,
    "v1/timelines/direct": conversations.Timeline,
    "v1/conversations": conversations.Conversations,
    "v1/conversations/<id:conversation_id>": conversations.Conversation,
    "v1/conversations/<id:conversation_id>/read": conversations.Read,
    "v1/conversations/<id:conversation_id>/unread": conversations.Unread,
    "v1/markers": notifications.Markers,
    "v1/statuses": statuses.Statuses,
    _STATUS: statuses.Status,
    f"{_STATUS}/context": statuses.Context,
    f"{_STATUS}/source": statuses.Source,
    f"{_STATUS}/quotes": quotes.Quotes,
    f"{_STATUS}/quotes/<id:quote_id>/revoke": quotes.Revoke,
    f"{_STATUS}/interaction_policy": quotes.InteractionPolicy,
    f"{_STATUS}/favourite": reaction(likes.like, "write:favourites"),
    f"{_STATUS}/unfavourite": reaction(likes.unlike, "write:favourites"),
    f"{_STATUS}/reblog": reactions.Reblog,
    f"{_STATUS}/unreblog": reaction(posting.unretweet, "write:statuses"),
    f"{_STATUS}/bookmark": reaction(bookmarks.add, "write:bookmarks"),
    f"{_STATUS}/unbookmark": reaction(bookmarks.remove, "write:bookmarks"),
    f"{_STATUS}/pin": reaction(reactions.pin, "write:accounts"),
    f"{_STATUS}/unpin": reaction(reactions.unpin, "write:accounts"),
    f"{_STATUS}/favourited_by": listing.of_reactors(tweets.lists.likers),
    f"{_STATUS}/reblogged_by": listing.of_reactors(tweets.lists.retweeters),
    "v1/polls/<id:tweet_id>": polls.Poll,
    "v1/polls/<id:tweet_id>/votes": polls.Votes,
    "v1/scheduled_statuses": scheduled.Schedule,
    "v1/scheduled_statuses/<id:scheduled_id>": scheduled.Scheduled,
    "v1/accounts": accounts.Accounts,
    "v1/accounts/verify_credentials": credentials.Verify,
    "v1/accounts/update_credentials": credentials.Update,
    "v1/accounts/lookup": accounts.Lookup,
    "v1/accounts/search": search.AccountSearch,
    "v1/accounts/relationships": relationships.Relationships,
    "v1/accounts/familiar_followers": relationships.FamiliarFollowers,
    _ACCOUNT: accounts.Account,
    f"{_ACCOUNT}/statuses": timelines.OfAccount,
    f"{_ACCOUNT}/followers": listing.of_connections(lists.followers),
    f"{_ACCOUNT}/following": listing.of_connections(lists.following),
    f"{_ACCOUNT}/follow": relationships.Follow,
    f"{_ACCOUNT}/unfollow": changing(edges.unfollow, "write:follows"),
    f"{_ACCOUNT}/remove_from_followers": changing(relationships.remove_follower, "write:follows"),
    f"{_ACCOUNT}/block": changing(edges.block, "write:blocks"),
    f"{_ACCOUNT}/unblock": changing(edges.unblock, "write:blocks"),
    f"{_ACCOUNT}/mute": relationships.Mute,
    f"{_ACCOUNT}/unmute": changing(edges.unmute, "write:mutes"),
    "v1/follow_requests": listing.of_people(lists.follow_requests, "read:follows"),
    f"{_REQUEST}/authorize": changing(edges.accept_request, "write:follows"),
    f"{_REQUEST}/reject": changing(edges.reject_request, "write:follows"),
    "v1/blocks": listing.of_people(lists.blocked, "read:blocks"),
    "v1/mutes": listing.Mutes,
    "v1/favourites": listing.Favourites,
    "v1/bookmarks": listing.Bookmarks,
    "v1/preferences": credentials.Preferences,
    "v1/media": media.Uploads,
    "v2/media": media.UploadsV2,
    "v1/media/<id:media_id>": media.Upload,
    "v2/search": search.Search,
    "v1/tags/<str:tag>": search.Tag,
    "v1/reports": reports.Reports,
    "v1/instance": instance.InstanceV1,
    "v2/instance": instance.InstanceV2,
}

urlpatterns = [
    *(path(f"api/{route}", view.as_view()) for route, view in VIEWS.items()),
    *(
        path(f"api/v1/profile/{name}", credentials.Picture.as_view(), {"picture": name})
        for name in credentials.PICTURES
    ),
    path("api/<path:rest>", absent.Absent.as_view()),
]
