from tests.transfer.archives import archive, bring, skipped, tweet

BLANK = ["\u200b", "\u200d \u2060\n", "\u3164", "\u2800", "\u202e\ufe0f", "\x01\xad"]


def test_a_tweet_that_shows_nothing_is_empty(ada):
    for text in BLANK:
        assert "cannot be empty" in ada.post("/v1/tweets", {"text": text}, status=400)["detail"]
    for text in ("👩\u200d💻", "\u200b."):
        assert ada.post("/v1/tweets", {"text": text})["text"] == text
    job = bring(ada, archive(*(tweet(n, text) for n, text in enumerate(BLANK, 1))))
    assert skipped(job) == {("tweets", "empty"): len(BLANK)}


def test_a_display_name_is_one_line_that_turns_no_other_text_round(ada):
    for mark in "\n\r\t\x1b\x85\u2028\u202e\u2067":
        problem = ada.patch("/v1/users/me", {"display_name": f"A{mark}da"}, status=400)
        named = "\n" if mark == "\r" else mark  # Every line break arrives as this one.
        assert f"U+{ord(named):04X}" in problem["errors"]["display_name"][0]
    for name in ("Ada 👩\u200d💻", "علی\u200cرضا\u200f", ""):
        assert ada.edit(display_name=name)["display_name"] == name
