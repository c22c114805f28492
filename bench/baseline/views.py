"""ZREVRANGE, a query for celebrities' tweets, `select_related`, and DRF's own serializers and auth.

To be fair to it, the rules read bare columns, and only the 20 tweets shown become model instances.
"""

import hashlib
from typing import Any

import redis
from django.conf import settings
from django.db.models import Q, Sum
from django.urls import path
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.permissions import IsAuthenticated
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.throttling import BaseThrottle
from rest_framework.views import APIView

from accounts.models import Block, Delivery, Follow, Mute, Token, User
from api.http import limits
from bench.baseline import EMPTY, HOME
from bench.baseline.serializers import TweetSerializer
from core import sql
from tweets.cache import marks_among
from tweets.models import CounterShard, Tweet

PAGE, REPEAT_SPAN, CANDIDATES = 20, 40, 100
# Raw, or the ORM would choose the plan that walks the primary key.
CELEBRITY_TWEETS = """
    SELECT id FROM unnest(%(authors)s::bigint[]) author, LATERAL (
        SELECT id FROM tweets_tweet WHERE author_id = ANY(ARRAY[author]) AND deleted_at IS NULL
        ORDER BY author_id DESC, id DESC LIMIT %(count)s
    ) newest
"""

cache = redis.Redis.from_url(settings.REDIS_URL)


class Bearer(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[User, Token]:
        digest = hashlib.sha256(key.encode()).hexdigest()
        token = Token.objects.select_related("user").filter(digest=digest).first()
        if token is None or not token.user.is_active:
            raise AuthenticationFailed
        return token.user, token


class Limiter(BaseThrottle):
    def allow_request(self, request: Request, view: APIView) -> bool:
        return not limits.USER.spend(request.user.id).exceeded


class Reader:
    def __init__(self, user_id: int) -> None:
        self.id = user_id
        follows = Follow.objects.filter(source_id=user_id)
        self.following = dict(follows.values_list("target_id", "target__delivery"))
        blocks = Block.objects.filter(Q(source_id=user_id) | Q(target_id=user_id))
        self.blocks = {i for pair in blocks.values_list("source", "target") for i in pair}
        self.blocks.discard(user_id)
        self.muting = set(Mute.objects.filter(source_id=user_id).values_list("target", flat=True))

    def knows(self, author: int) -> bool:
        return author == self.id or author in self.following

    def is_open(self, author: int, is_active: bool, protected: bool) -> bool:
        return is_active and author not in self.blocks and (self.knows(author) or not protected)

    def may_see(self, tweet: Tweet) -> bool:
        author = tweet.author
        return not tweet.deleted_at and self.is_open(author.id, author.is_active, author.protected)

    def entries(self, ids: list[int]) -> list[tuple[int, int | None]]:
        """The id and the original of each candidate that belongs in home."""
        rows = Tweet.objects.filter(
            id__in=ids, deleted_at=None, imported=False, author__is_active=True
        ).values_list(
            *("id", "retweet_of", "author", "reply_to__author", "retweet_of__deleted_at"),
            *("retweet_of__author__is_active", "retweet_of__author__protected"),
            *("retweet_of__author", "quote_of__author", "retweet_of__quote_of__author"),
        )
        return [
            (tweet, original)
            for tweet, original, author, answered, deleted, is_active, protected, *shown in rows
            if self.knows(author)
            and self.muting.isdisjoint([author, *shown])
            and (not original or (not deleted and self.is_open(shown[0], is_active, protected)))
            and (not answered or author in (self.id, answered) or self.knows(answered))
        ]


class Home(APIView):
    authentication_classes = [Bearer]
    permission_classes = [IsAuthenticated]
    throttle_classes = [Limiter]

    def get(self, request: Request) -> Response:
        reader = Reader(request.user.id)
        page = self.page_of(reader)
        tweets = Tweet.objects.filter(id__in=page).order_by("-id")
        tweets = tweets.select_related(
            "author", "quote_of__author", "retweet_of__author", "retweet_of__quote_of__author"
        )
        originals = [tweet.retweet_of or tweet for tweet in tweets]
        shown = {i for tweet in originals for i in (tweet.id, tweet.quote_of_id) if i}
        data = TweetSerializer(tweets, many=True, context=self.context_of(reader, shown)).data
        return Response({"data": data, "next_cursor": str(page[-1]) if page else None})

    def page_of(self, reader: Reader) -> list[int]:
        famous = [i for i, delivery in reader.following.items() if delivery != Delivery.PUSHED]
        count = CANDIDATES
        while True:
            ids = [int(i) for i in cache.zrevrange(f"baseline:{reader.id}", 0, count - 1)]
            ids += sql.column(CELEBRITY_TWEETS, authors=famous, count=count) if famous else []
            entries = sorted(reader.entries(sorted(ids, reverse=True)[:count]), reverse=True)
            originals = [original or tweet for tweet, original in entries]
            kept = [
                at
                for at, (_, original) in enumerate(entries)
                if original not in originals[at + 1 : at + 1 + REPEAT_SPAN]
            ][:PAGE]
            if len(ids) < count or (len(kept) == PAGE and kept[-1] + REPEAT_SPAN < len(entries)):
                return [entries[at][0] for at in kept]
            count *= 2

    def context_of(self, reader: Reader, ids: set[int]) -> dict[str, Any]:
        sums = map(Sum, ("likes", "retweets", "replies", "quotes"))
        counts = CounterShard.objects.filter(tweet__in=ids).values_list("tweet").annotate(*sums)
        marks = marks_among(reader.id, ids)
        return {
            "counts": {tweet: rest for tweet, *rest in counts},
            "marks": {name: getattr(marks, name) for name in ("liked", "retweeted", "bookmarked")},
            "may_see": reader.may_see,
        }


class Empty(APIView):
    def get(self, request: Request) -> Response:
        return Response({})


urlpatterns = [path(HOME[1:], Home.as_view()), path(EMPTY[1:], Empty.as_view())]
