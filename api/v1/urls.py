from django.urls import path
from drf_spectacular.views import SpectacularSwaggerView

from accounts.graph import lists
from api.v1 import (
    account,
    conversations,
    media,
    moderation,
    notifications,
    polls,
    relationships,
    scheduled,
    schema,
    search,
    threads,
    timelines,
    tokens,
    transfers,
    tweets,
    users,
)
from api.v1.listing import of_people, of_tweets
from api.v1.scopes import TWEET, USER, view_options
from api.v1.view import View
from tweets.lists import bookmarks, liked_by, likers, quotes, retweeters

# Routes are tried in order, so the busiest come first.
ROUTES: dict[str, type[View]] = {
    "timeline/home": timelines.Home,
    "timeline/user/<id:user_id>": timelines.UserTimeline,
    "notifications": notifications.Notifications,
    "notifications/read": notifications.Read,
    "tweets": tweets.Tweets,
    TWEET: tweets.Tweet,
    f"{TWEET}/thread": threads.Thread,
    f"{TWEET}/like": tweets.Like,
    f"{TWEET}/retweet": tweets.Retweet,
    f"{TWEET}/bookmark": tweets.Bookmark,
    f"{TWEET}/vote": polls.Vote,
    f"{TWEET}/likes": of_people(likers, "Who liked a tweet", is_public=True),
    f"{TWEET}/retweets": of_people(retweeters, "Who retweeted a tweet", is_public=True),
    f"{TWEET}/quotes": of_tweets(quotes, "The tweets that quote a tweet", is_public=True),
    "search": search.Search,
    "timeline/tag/<str:tag>": search.TagTimeline,
    "timeline/public": search.PublicTimeline,
    "bookmarks": of_tweets(bookmarks, "Your bookmarks"),
    "conversations": conversations.Conversations,
    "conversations/<id:conversation_id>": conversations.OneConversation,
    "conversations/<id:conversation_id>/read": conversations.Read,
    "media": media.Uploads,
    "media/<id:media_id>": media.Upload,
    "users": users.Users,
    "users/me": users.Me,
    "users/me/account": account.Account,
    "users/me/password": account.AccountPassword,
    "users/me/email": account.EmailAddress,
    "users/me/otp": account.TwoFactor,
    "users/me/otp/confirm": account.TwoFactorConfirmation,
    "users/by/<str:username>": users.UserByName,
    USER: users.User,
    f"{USER}/relationship": relationships.Relationship,
    f"{USER}/follow": relationships.Follow,
    f"{USER}/block": relationships.Block,
    f"{USER}/mute": relationships.Mute,
    f"{USER}/likes": of_tweets(liked_by, "What an account has liked", is_public=True),
    f"{USER}/followers": of_people(lists.followers, "Who follows an account", is_public=True),
    f"{USER}/following": of_people(lists.following, "Whom an account follows", is_public=True),
    f"{USER}/mutuals": of_people(lists.mutuals, "Those it follows who follow it", is_public=True),
    f"{USER}/not-following-back": of_people(
        lists.not_following_back, "Those it follows who do not follow it", is_public=True
    ),
    f"{USER}/followers-you-know": of_people(
        lists.followers_you_know, "Its followers whom you follow"
    ),
    "blocks": of_people(lists.blocked, "Whom you block"),
    "mutes": of_people(lists.muted, "Whom you mute"),
    "follow-requests": of_people(lists.follow_requests, "Who has asked to follow you"),
    "follow-requests/<id:user_id>/accept": relationships.AcceptRequest,
    "follow-requests/<id:user_id>/reject": relationships.RejectRequest,
    "scheduled-tweets": scheduled.Schedule,
    "scheduled-tweets/<id:scheduled_id>": scheduled.Scheduled,
    "imports": transfers.Imports,
    "imports/<id:import_id>": transfers.Import,
    "exports": transfers.Exports,
    "exports/<id:export_id>": transfers.Export,
    "exports/<id:export_id>/download": transfers.Download,
    "reports": moderation.Reports,
    "notices": moderation.Notices,
    "appeals": moderation.Appeals,
    "password-resets": account.PasswordResets,
    "tokens": tokens.Tokens,
    "tokens/current": tokens.CurrentToken,
    "tokens/<id:token_id>": tokens.Token,
}

urlpatterns = [
    *(path(route, view.as_view(**view_options(route))) for route, view in ROUTES.items()),
    path("schema", schema.serve, name="schema"),
    path("docs", SpectacularSwaggerView.as_view(url_name="schema"), name="docs"),
]
