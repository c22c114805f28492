import pytest


@pytest.mark.parametrize(
    ("text", "length"),
    [
        ("漢" * 150, 150),
        ("👩‍👩‍👧" * 150, 150),
        ("https://example.com/" + "a" * 300, 23),
        ("漢 a.co", 6),
        ("漢 @someone@a-long-name.example.com", 10),
    ],
    ids=["cjk", "emoji", "link", "bare-domain", "mention"],
)
def test_an_app_can_post_what_it_counts_as_fitting(ada, text, length):
    room = "字" * (280 - length - 1)
    ada.app.toot(f"{room} {text}")
    assert "1 over" in ada.app.toot(f"字{room} {text}", expect=422)["error"]


def test_a_content_warning_shares_the_limit(ada):
    ada.app.toot("字" * 130, spoiler_text="w" * 150)
    assert "1 over" in ada.app.toot("字" * 131, spoiler_text="w" * 150, expect=422)["error"]
    ada.app.toot("x" * 280, spoiler_text="w" * 100)  # As on /v1.
    ada.post("/v1/tweets", {"text": "字" * 141}, status=400)
    ada.post("/v1/tweets", {"text": "x", "content_warning": "w" * 101}, status=400)


def test_the_limit_is_a_setting(ada, anyone, settings):
    settings.MAX_TWEET_LENGTH = 3000
    assert anyone.get("/api/v2/instance")["configuration"]["statuses"]["max_characters"] == 3000
    assert anyone.get("instance")["max_toot_chars"] == 3000
    ada.tweet("x" * 3000), ada.app.toot("字" * 3000)
    refusal = ada.post("/v1/tweets", {"text": "x" * 3001}, status=400)
    assert "limit of 3000" in refusal["errors"]["text"][0]


@pytest.mark.parametrize(
    ("text", "mentions"),
    [
        ("hi @bob@Twite.Example.org.", True),
        ("(@bob@twite.example.org:8443)", True),
        ("@bob@twite.example.org.evil.com", False),
        ("@bob@twite.example.org:1", False),
        ("@bob@example.org", False),
        ("mail@bob@twite.example.org", False),
        ("https://example.com/@bob@twite.example.org", False),
    ],
)
def test_an_address_on_this_server_is_a_mention(ada, bob, settings, text, mentions):
    settings.BASE_URL = "https://twite.example.org:8443"
    status = ada.app.toot(text, visibility="direct")
    assert [each["id"] for each in status["mentions"]] == [bob.id] * mentions
    bob.app.get(f"statuses/{status['id']}", status=200 if mentions else 404)
