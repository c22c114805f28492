from django.db import connection
from django.test.utils import CaptureQueriesContext

from core import sql
from tests.threads.trees import chain, outline, plant, thread
from tweets.threads import placeholders


def warm_page(client, tweet_id, **query):
    """A page, and how many queries it takes once its tweets are cached."""
    client.get(thread(tweet_id), **query)
    with CaptureQueriesContext(connection) as queries:
        page = client.get(thread(tweet_id), **query)
    return page, len(queries)


def test_depth_adds_no_query(ada):
    plant(ada, chain(1001))
    for focus in (2, 500, 1000):
        page, queries = warm_page(ada, focus, limit=5)
        assert queries == 3
        assert outline(page["ancestors"]) == list(range(max(1, focus - 100), focus))
        assert outline(page["data"]) == list(range(focus + 1, 1002))[:5]


def test_a_cold_cache_adds_a_few_queries_and_not_one_a_tweet(ada):
    plant(ada, chain(1001))
    ada.get("/v1/users/me")
    with CaptureQueriesContext(connection) as queries:
        ada.get(thread(500), limit=100)
    assert len(queries) == 7


def test_width_adds_no_query(ada):
    plant(ada, {2: 1, 3: 1} | dict.fromkeys(range(4, 10_004), 2) | {10_004: 3})
    for focus, first, counts in ((1, 2, [2, 1]), (2, 4, [5, 4])):
        cursor = None
        for start, count in zip((first, first + 20), counts, strict=True):
            page, queries = warm_page(ada, focus, cursor=cursor)
            assert (outline(page["data"]), queries) == (list(range(start, start + 20)), count)
            cursor = page["next_cursor"]
    page, queries = warm_page(ada, 3)
    assert (outline(page["data"]), page["next_cursor"], queries) == ([10_004], None, 3)


def rows_read_for(client, tweet_id):
    """How many table rows Postgres reads for a warm page."""

    def rows_read(plan):
        own = plan["Actual Rows"] + plan.get("Rows Removed by Filter", 0)
        own *= plan["Actual Loops"] * ("Relation Name" in plan)
        return own + sum(map(rows_read, plan.get("Plans", ())))

    client.get(thread(tweet_id))
    with CaptureQueriesContext(connection) as queries:
        client.get(thread(tweet_id))
    plans = [sql.column(f"EXPLAIN (ANALYZE, FORMAT JSON) {q['sql']}")[0] for q in list(queries)]
    return sum(rows_read(plan[0]["Plan"]) for plan in plans)


def test_rows_read_are_bounded_even_when_the_planner_expects_another_shape(ada):
    plant(ada, {2: 1} | dict.fromkeys(range(3, 10_003), 2))
    sql.execute("ANALYZE tweets_tweet")
    assert 0 < rows_read_for(ada, 1) < 1_100
    assert 0 < rows_read_for(ada, 2) < 3_100
    sql.execute("DELETE FROM tweets_tweet")
    plant(ada, chain(1001))
    assert 0 < rows_read_for(ada, 2) < 3_100


def test_a_long_run_of_hidden_replies_gives_short_pages_that_lead_on(ada):
    plant(ada, dict.fromkeys(range(2, 1502), 1), deleted=range(2, 1501))
    pages = [outline(page["data"]) for page in ada.pages(thread(1))]
    assert pages == [[], [], [1501]]


def test_a_thousand_hidden_tweets_in_a_row_still_join(ada):
    plant(ada, chain(1002), deleted=range(2, 1002))
    assert outline(ada.all(thread(1), limit=100)) == [*range(-2, -1002, -1), 1002]
    ada.delete("/v1/tweets/1002")
    assert ada.all(thread(1)) == []


def test_past_the_search_budget_placeholders_are_kept(ada, monkeypatch):
    monkeypatch.setattr(placeholders, "DEEP_SEARCH", 15)
    plant(ada, chain(60), deleted=range(2, 60))
    assert outline(ada.all(thread(1))) == [*range(-2, -60, -1), 60]
