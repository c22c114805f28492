import emoji
import pytest

from tweets.text import MAX_CODE_POINTS, MAX_LENGTH, weighted_length


@pytest.mark.parametrize(
    ("text", "length"),
    [
        ("", 0),
        ("hello\nworld", 11),
        ("привет", 6),
        ("สวัสดี", 6),
        ("“so—yes”", 8),
        ("…", 2),
        ("你好 ok", 7),
        ("cafe\u0301", 4),
        ("\u1112\u1161\u11ab", 2),
        ("\ufb2c", 3),
        ("© 2020", 6),
        ("#1", 2),
        ("🇫🇷🇩🇪", 4),
        ("🇫🇷🇩", 4),
        ("a.io", 23),
        ("see https://example.com/" + "x" * 2000 + ".", 28),
        ("見てexample.com👍🏽example.org", 52),
        ("🇫example.com🇷", 27),
        ("ann@example.com", 15),
    ],
)
def test_weights(text, length):
    assert weighted_length(text) == length


def test_every_emoji_counts_two():
    others = {sequence for sequence in emoji.EMOJI_DATA if weighted_length(sequence) != 2}
    assert others == {"©", "®"}


def test_a_tweet_of_the_longest_emoji_fits_the_size_limit():
    text = max(emoji.EMOJI_DATA, key=len) * 140
    assert weighted_length(text) == MAX_LENGTH
    assert len(text) <= MAX_CODE_POINTS


@pytest.mark.parametrize(
    "text",
    [
        "\u200d".join("😀" * 600),
        "😀" + "\ufe0f" * 300,
        "👍" + "🏽" * 300,
        "🏴" + "\U000e0061" * 300 + "\U000e007f",
    ],
    ids=["joiners", "selectors", "skin tones", "tags"],
)
def test_an_endless_sequence_is_not_one_emoji(text):
    assert weighted_length(text) > MAX_LENGTH
