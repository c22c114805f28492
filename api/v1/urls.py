from django.urls import path, register_converter
from drf_spectacular.views import SpectacularJSONAPIView, SpectacularSwaggerView

from accounts import lists
from api.v1 import relationships, timelines, tokens, tweets, users
from api.v1.parsing import IdConverter
from api.v1.people import listing
from api.v1.view import View
from tweets.lists import likers, retweeters

register_converter(IdConverter, "id")

USER = "users/<id:user_id>"
TWEET = "tweets/<id:tweet_id>"

# Routes are tried in order, so the busiest come first.
ROUTES: dict[str, type[View]] = {
    "timeline/home": timelines.Home,
    "timeline/user/<id:user_id>": timelines.UserTimeline,
    "tweets": tweets.Tweets,
    TWEET: tweets.Tweet,
    f"{TWEET}/like": tweets.Like,
    f"{TWEET}/retweet": tweets.Retweet,
    f"{TWEET}/likes": listing(likers, "Who liked a tweet", is_public=True),
    f"{TWEET}/retweets": listing(retweeters, "Who retweeted a tweet", is_public=True),
    f"{TWEET}/quotes": tweets.Quotes,
    "users": users.Users,
    "users/me": users.Me,
    "users/by/<str:username>": users.UserByName,
    USER: users.User,
    f"{USER}/relationship": relationships.Relationship,
    f"{USER}/follow": relationships.Follow,
    f"{USER}/block": relationships.Block,
    f"{USER}/mute": relationships.Mute,
    f"{USER}/followers": listing(lists.followers, "Who follows an account", is_public=True),
    f"{USER}/following": listing(lists.following, "Whom an account follows", is_public=True),
    f"{USER}/mutuals": listing(lists.mutuals, "Those it follows who follow it", is_public=True),
    f"{USER}/not-following-back": listing(
        lists.not_following_back, "Those it follows who do not follow it", is_public=True
    ),
    f"{USER}/followers-you-know": listing(
        lists.followers_you_know, "Its followers whom you follow"
    ),
    "blocks": listing(lists.blocked, "Whom you block"),
    "mutes": listing(lists.muted, "Whom you mute"),
    "follow-requests": listing(lists.follow_requests, "Who has asked to follow you"),
    "follow-requests/<id:user_id>/accept": relationships.AcceptRequest,
    "follow-requests/<id:user_id>/reject": relationships.RejectRequest,
    "tokens": tokens.Tokens,
    "tokens/current": tokens.CurrentToken,
    "tokens/<id:token_id>": tokens.Token,
}

urlpatterns = [
    *(path(route, view.as_view()) for route, view in ROUTES.items()),
    path("schema", SpectacularJSONAPIView.as_view(), name="schema"),
    path("docs", SpectacularSwaggerView.as_view(url_name="schema"), name="docs"),
]
