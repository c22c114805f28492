"""Mastodon's entities for filters, and for what a status has matched."""

from accounts.preferences.cache import Filter, FilteredTweet, Keyword
from accounts.preferences.models import FilterAction
from core.times import rfc3339
from tweets.filtering import Match

Entity = dict[str, object]


def whole(found: Filter) -> Entity:
    return _outline(found) | {
        "keywords": [keyword(each) for each in found.keywords],
        "statuses": [status(each) for each in found.tweets],
    }


def keyword(found: Keyword) -> Entity:
    return {"id": str(found.id), "keyword": found.keyword, "whole_word": found.whole_word}


def status(found: FilteredTweet) -> Entity:
    return {"id": str(found.id), "status_id": str(found.tweet_id)}


def result(match: Match, tweet_id: int) -> Entity:
    return {
        "filter": _outline(match.filter),
        "keyword_matches": match.keywords or None,
        "status_matches": [str(tweet_id)] if match.is_by_id else None,
    }


def v1(found: Filter, word: Keyword) -> Entity:
    """To the first version of the API, each keyword is a filter."""
    return {
        "id": str(word.id),
        "phrase": word.keyword,
        "whole_word": word.whole_word,
        "context": found.contexts,
        "expires_at": found.expires_at and rfc3339(found.expires_at),
        "irreversible": found.action == FilterAction.HIDE,
    }


def _outline(found: Filter) -> Entity:
    return {
        "id": str(found.id),
        "title": found.title,
        "context": found.contexts,
        "expires_at": found.expires_at and rfc3339(found.expires_at),
        "filter_action": found.action,
    }
