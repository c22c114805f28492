import pytest

BODIES = [
    (b'{"text": "a\\u0000b"}', 400, "text: Null characters"),
    (b'{"text": "\\ud83d"}', 400, "text: Surrogate characters"),
    (b'{"text": "\xff"}', 400, "not UTF-8"),
    (b'{"text": 7}', 400, "text: This must be a string"),
    (b'{"text": ["a"]}', 400, "text: This must be a string"),
    (b'{"text": " \\n "}', 400, "empty"),
    (b'{"text": "a", "sensitive": "yes"}', 400, "sensitive: This must be true or false"),
    (b'{"text": "a", "reply_to": 7}', 400, "reply_to: An id is a string"),
    (b'{"text": "a", "quote_of": "9223372036854775808"}', 400, "below 2^63"),
    (b'{"text": "a", "media_ids": "1"}', 400, "media_ids"),
    (b'{"text": NaN}', 400, "NaN"),
    (b'{"text": "a", "reply_to": ' + b"9" * 5000 + b"}", 400, "JSON"),
    (b'{"text": "a"', 400, "JSON"),
    (b"[]", 400, "must be a JSON object"),
    (b"[" * 60_000, 400, "nested too deeply"),
    (b'{"text": "' + b"a" * 70_000 + b'"}', 413, "at most 65,536 bytes"),
]


@pytest.mark.parametrize(("body", "status", "cause"), BODIES, ids=[case[2] for case in BODIES])
def test_a_bad_body_is_told_the_cause(ada, body, status, cause):
    assert cause in ada.post("/v1/tweets", body, status=status)["detail"]
    assert ada.home() == []


def test_a_form_is_told_to_be_json(ada):
    form = {"Content-Type": "application/x-www-form-urlencoded"}
    assert "application/json" in ada.post("/v1/tweets", b"a=b", headers=form, status=415)["detail"]


@pytest.mark.parametrize("value", ["9223372036854775808", "-1", "1e3", "%00", "٣", "9" * 5000])
def test_a_bad_id_in_a_path(ada, value):
    for path in ("/v1/tweets/{}", "/v1/users/{}/followers", "/v1/timeline/user/{}"):
        assert ada.get(path.format(value), status=400)["code"] == "invalid_id"


@pytest.mark.parametrize("name", ["%00", "%ff", "a" * 31, "a'b"])
def test_an_impossible_username_is_absent(ada, name):
    ada.get(f"/v1/users/by/{name}", status=404)


@pytest.mark.parametrize("limit", ["0", "-1", "ten", "1.5", "\0"])
def test_a_bad_limit(ada, limit):
    assert "limit" in ada.get("/v1/timeline/home", limit=limit, status=400)["errors"]


def test_a_damaged_or_foreign_cursor(ada):
    ada.tweet()
    ada.tweet()
    page = ada.get("/v1/timeline/home", limit=1)
    good = page["next_cursor"]
    for cursor in (good[:-2], good[1:], "B" + good[1:], page["poll_cursor"], "\0", "é", "1"):
        assert ada.get("/v1/timeline/home", cursor=cursor, status=400)["code"] == "invalid_cursor"
    assert "since" in ada.get("/v1/timeline/home", since=good, status=400)["errors"]
    ada.get(f"/v1/users/{ada.id}/followers", cursor=good, status=400)


@pytest.mark.parametrize("key", ["", "é", "k" * 256])
def test_a_bad_idempotency_key(ada, key):
    answer = ada.post("/v1/tweets", {"text": "a"}, headers={"Idempotency-Key": key}, status=400)
    assert "Idempotency-Key" in answer["errors"]


def test_unknown_routes_and_methods_get_the_same_form(ada):
    for method, path, status in [("get", "/v1/nothing", 404), ("put", "/v1/tweets", 405)]:
        response = ada.send(method, path)
        assert response["Content-Type"] == "application/problem+json"
        assert response.status_code == response.json()["status"] == status
