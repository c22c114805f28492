"""Only `tweets/store/` queries tweets, likes, bookmarks and counters."""

import ast
import re
import tomllib
from pathlib import Path

import pytest
from django.apps import apps

from tweets.models import Bookmark, CounterShard, Like, Tweet

ROOT = Path(__file__).resolve().parents[2]
MODELS = (Tweet, Like, Bookmark, CounterShard)
NAMES = {model.__name__ for model in MODELS}
# The fields, of any model, through which a query can join one of those tables.
RELATIONS = {
    field.name
    for model in apps.get_models()
    for field in model._meta.get_fields()
    if field.related_model in MODELS
}
TABLE = re.compile(rf"\b({'|'.join(model._meta.db_table for model in MODELS)})\b")
JOIN = re.compile(
    rf"(^-?|__)({'|'.join(RELATIONS)})__(?!(id|pk|in|isnull|exact|gte?|lte?)(__|$))\w+"
)
MANAGERS = {"objects", "_default_manager", "_base_manager", "_meta"}


def queries(source):
    """The line numbers at which the source reaches one of the tables."""
    nodes = list(ast.walk(ast.parse(source)))
    imported = {
        alias.asname or alias.name
        for node in nodes
        if isinstance(node, ast.ImportFrom) and (node.module or "").endswith("models")
        for alias in node.names
        if alias.name in NAMES
    }
    return sorted({node.lineno for node in nodes if is_query(node, imported)})


def is_query(node, imported):
    match node:
        case ast.Constant(value=str(text)):
            return TABLE.search(text) or JOIN.search(text)
        case ast.keyword(arg=str(name)):
            return JOIN.search(name)
        case ast.Attribute(value=ast.Name(id=name)) | ast.Call(func=ast.Name(id=name)) if (
            name in imported
        ):
            return True
        case ast.Attribute(value=ast.Attribute(attr=name), attr=attribute):
            return name in NAMES and attribute in MANAGERS
        case ast.Call(func=ast.Attribute(attr="select_related" | "prefetch_related")):
            return RELATIONS.intersection(words_in(node.args))
        case ast.Call(func=ast.Attribute(attr="get_model")):
            return NAMES.intersection(words_in(node.args))
        case ast.Call(func=ast.Name(id="get_object_or_404" | "get_list_or_404"), args=[model, *_]):
            return getattr(model, "id", None) in imported
    return False


def words_in(arguments):
    texts = (each.value for each in arguments if isinstance(each, ast.Constant))
    return [word for text in texts for word in re.split(r"__|\.", str(text))]


def sources():
    config = tomllib.loads((ROOT / "pyproject.toml").read_text())
    for package in config["tool"]["importlinter"]["root_packages"]:
        for path in (ROOT / package).rglob("*.py"):
            name = path.relative_to(ROOT).as_posix()
            if "/migrations/" not in name and not name.startswith("tweets/store/"):
                yield name, path.read_text()


def test_nothing_outside_the_store_queries_its_tables():
    checked = dict(sources())
    assert "tweets/posting.py" in checked
    found = [f"{name}:{line}" for name, source in checked.items() for line in queries(source)]
    assert found == [], "Move these queries to tweets/store/."


@pytest.mark.parametrize(
    "line",
    [
        'sql.rows(f"SELECT {column} FROM tweets_like")',
        "Tweet.objects.filter(id=1)",
        "Shard._meta.db_table",
        "Tweet(id=1).save()",
        "models.Bookmark.objects.all()",
        'apps.get_model("tweets.Tweet")',
        "get_object_or_404(Tweet, id=1)",
        "Notification.objects.filter(tweet__author_id=1)",
        'Action.objects.order_by("-case__tweet__created_at")',
        'rows.values_list("reply_to__author_id")',
        'Action.objects.select_related("case__tweet")',
    ],
)
def test_the_check_finds_each_way_in(line):
    assert queries(f"from tweets.models import CounterShard as Shard, Tweet\n{line}") == [2]


def test_the_check_allows_types_foreign_keys_and_ids():
    allowed = """from tweets.models import Tweet
rows: QuerySet[Tweet] = for_staff.originals()
tweet = models.ForeignKey(Tweet, models.CASCADE)
Notification.objects.filter(tweet_id__in=ids, tweet__isnull=False)
reverse("admin:tweets_tweet_change")
"""
    assert queries(allowed) == []
