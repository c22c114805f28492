"""Making and changing filters. `tweets.filtering` applies them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import TypedDict

from accounts.preferences import models
from accounts.preferences.cache import Filter, FilteredTweet, Keyword, load_filters
from accounts.preferences.writing import changing, check_count, checked_text
from core.errors import invalid, not_found
from core.text import keywords as matching

MAX_FILTERS = 200
MAX_KEYWORD = 512
# These three are over all of an account's filters.
MAX_KEYWORDS = 1_000
MAX_CHARACTERS = 20_000
MAX_TWEETS = 1_000


class Settings(TypedDict, total=False):
    title: str
    contexts: Sequence[str]
    action: str
    expires_at: datetime | None


@dataclass(frozen=True, slots=True)
class KeywordChange:
    """Adds a keyword, or with an `id` changes or removes one. None leaves a field as it is."""

    keyword: str | None = None
    whole_word: bool | None = None
    id: int | None = None
    remove: bool = False


def get(user_id: int, filter_id: int) -> Filter:
    return _find(user_id, "filter", id=filter_id)


def with_keyword(user_id: int, keyword_id: int) -> Filter:
    return _find(user_id, "keyword", keywords__id=keyword_id)


def entry(user_id: int, entry_id: int) -> FilteredTweet:
    if row := models.FilterTweet.objects.filter(filter__user_id=user_id, id=entry_id).first():
        return FilteredTweet(row.id, row.tweet_id)
    raise not_found("filtered tweet")


def create(user_id: int, settings: Settings, keywords: Sequence[KeywordChange] = ()) -> Filter:
    required: Settings = {"title": "", "contexts": []}
    with changing(user_id):
        row = models.Filter.objects.create(user_id=user_id, **_checked(required | settings))
        check_count(models.Filter.objects.filter(user_id=user_id), MAX_FILTERS, "title", "filters")
        _change_keywords(user_id, row.id, keywords)
        return get(user_id, row.id)


def edit(
    user_id: int,
    filter_id: int,
    settings: Settings,
    keywords: Sequence[KeywordChange] = (),
    *,
    replace_keywords: bool = False,
) -> Filter:
    with changing(user_id):
        get(user_id, filter_id)
        models.Filter.objects.filter(id=filter_id).update(**_checked(settings))
        if replace_keywords:
            models.FilterKeyword.objects.filter(filter_id=filter_id).delete()
        _change_keywords(user_id, filter_id, keywords)
        return get(user_id, filter_id)


def delete(user_id: int, filter_id: int) -> None:
    with changing(user_id):
        if not models.Filter.objects.filter(user_id=user_id, id=filter_id).delete()[0]:
            raise not_found("filter")


def add_keyword(user_id: int, filter_id: int, new: KeywordChange) -> Keyword:
    with changing(user_id):
        get(user_id, filter_id)
        (row,) = _change_keywords(user_id, filter_id, [new])
    return Keyword(row.id, row.keyword, row.whole_word)


def add_tweet(user_id: int, filter_id: int, tweet_id: int) -> FilteredTweet:
    """The caller checks that the account may see the tweet."""
    with changing(user_id):
        get(user_id, filter_id)
        row, _ = models.FilterTweet.objects.get_or_create(filter_id=filter_id, tweet_id=tweet_id)
        own = models.FilterTweet.objects.filter(filter__user_id=user_id)
        check_count(own, MAX_TWEETS, "status_id", "tweets in filters")
    return FilteredTweet(row.id, tweet_id)


def remove_tweet(user_id: int, entry_id: int) -> None:
    with changing(user_id):
        if not models.FilterTweet.objects.filter(filter__user_id=user_id, id=entry_id).delete()[0]:
            raise not_found("filtered tweet")


def _find(user_id: int, what: str, **which: int) -> Filter:
    for found in load_filters(user_id, **which):
        return found
    raise not_found(what)


def _checked(settings: Settings) -> Settings:
    checked = settings.copy()
    if "title" in settings:
        checked["title"] = checked_text("title", settings["title"])
    if "contexts" in settings:
        known = models.Context.values
        checked["contexts"] = contexts = list(dict.fromkeys(settings["contexts"]))
        if not contexts or not set(contexts).issubset(known):
            raise invalid("contexts", f"Give one or more of: {', '.join(known)}.")
    if "action" in settings and settings["action"] not in models.FilterAction.values:
        raise invalid("action", f"This must be one of: {', '.join(models.FilterAction.values)}.")
    return checked


def _change_keywords(
    user_id: int, filter_id: int, changes: Sequence[KeywordChange]
) -> list[models.FilterKeyword]:
    """Returns those that are new."""
    present = models.FilterKeyword.objects.filter(filter_id=filter_id).in_bulk()
    new = []
    for change in changes:
        if change.id is None:
            if not change.remove:
                new.append(_changed(models.FilterKeyword(filter_id=filter_id), change))
        elif (row := present.pop(change.id, None)) is None:
            raise not_found("keyword")
        elif change.remove:
            row.delete()
        else:
            _changed(row, change).save()
    models.FilterKeyword.objects.bulk_create(new)
    own = models.FilterKeyword.objects.filter(filter__user_id=user_id)
    check_count(own, MAX_KEYWORDS, "keyword", "keywords")
    # Folded, which can make one character many, because that is what a matcher is built from.
    typed = own.values_list("keyword", flat=True)
    if sum(len(matching.fold(each)) for each in typed) > MAX_CHARACTERS:
        raise invalid("keyword", f"Your keywords can have {MAX_CHARACTERS:,} characters in all.")
    return new


def _changed(row: models.FilterKeyword, change: KeywordChange) -> models.FilterKeyword:
    if change.keyword is not None or change.id is None:
        row.keyword = checked_text("keyword", change.keyword or "", MAX_KEYWORD)
        if not matching.fold(row.keyword):
            raise invalid("keyword", "This has only accents, which matching ignores.")
    if change.whole_word is not None:
        row.whole_word = change.whole_word
    return row
