from accounts import users
from accounts.models import Delivery, User
from core import sql
from core.paging.scan import Budget
from search import people
from search.backends import planner


def names(viewer, q, **options):
    return [user["username"] for user in viewer.all("/v1/search", q=q, type="people", **options)]


def test_any_word_of_either_name_is_found_by_its_beginning(person, stranger):
    person("Ada_L", display_name="Countess of Lovelace✨")
    person("zoe", display_name="Zoë Ørsted-Weiß")
    person("taro", display_name="山田太郎 김민수")
    person("odd", display_name="Οδυσσέας Ёлкин สมชาย")
    person("___", display_name="")
    for username, queries in {
        "Ada_L": ["a", "@ADA_l", "love", "lovelace count", " ada  "],
        "zoe": ["ZOË", "orsted", "weiss", "Ørs zo", "zoe\0"],
        "taro": ["太郎", "山田", "민수"],
        "odd": ["ΟΔΥΣΣΕΑΣ", "елк", "สม"],
        "___": ["___"],
    }.items():
        assert {q: names(stranger, q) for q in queries} == {q: [username] for q in queries}
    for q in ("lace", "ada zoe", "a%z", "lovelaces"):
        assert names(stranger, q) == []


def test_the_exact_name_leads_then_the_followed_then_the_most_followed(person, ada):
    person("ann")
    person("annie", follower_count=5)
    person("star", display_name="Anna", follower_count=900)
    ada.follow(person("anne"))
    for limit in (1, 3, 4, 20):
        assert names(ada, "Ann", limit=limit) == ["ann", "anne", "star", "annie"]


def test_a_crowd_of_namesakes_hides_neither_the_exact_name_nor_the_prominent(
    person, stranger, monkeypatch
):
    monkeypatch.setattr(people, "POOL", 2)
    for number in range(5):
        person(f"ann{number}")
    person("ann_star", follower_count=20_000, delivery=Delivery.CELEBRITY)
    person("ann_real", follower_count=5, verified=True)
    person("ann")
    found = names(stranger, "ann")
    assert found[:3] == ["ann", "ann_star", "ann_real"]
    assert len(found) <= 5  # The pool holds only two of the crowd.


def test_accounts_made_or_renamed_with_no_event_are_found_at_once(stranger):
    User.objects.bulk_create([User(id=7, username="u7")])
    assert names(stranger, "u") == ["u7"]
    users.update(7, username="seven")
    assert (names(stranger, "u"), names(stranger, "sev")) == ([], ["seven"])


def test_blocked_suspended_and_limited_accounts_are_left_out(person, ada, monkeypatch):
    monkeypatch.setattr(people, "BUDGET", Budget(spare=0))
    person("x_protected", protected=True)
    ada.mute(person("x_muted"))
    person("x_blocker").block(ada)
    person("x_suspended", state="suspended")
    limited = person("x_limited", limited=True)
    assert names(ada, "x", limit=1) == ["x_muted", "x_protected"]
    for name in ("x_blocker", "x_suspended", "x_limited"):
        assert names(ada, name) == []
    assert names(limited, "x_limited") == ["x_limited"]


def test_both_indexes_serve_the_search(servers):
    crowd = (User(id=n, username=f"u{n}", verified=n == 1) for n in range(1, 2000))
    User.objects.bulk_create(crowd)
    sql.rows("SELECT gin_clean_pending_list('search_people')")
    sql.execute("ANALYZE accounts_user")
    plan = str(planner.rows_by_index(f"EXPLAIN {people._POOL}", 30, words=["u"], pool=10))
    assert "search_people" in plan
    assert "search_prominent_people" in plan
