import unicodedata

from hypothesis import given
from hypothesis import strategies as st

from tweets.text import normalize

# Marks of several combining classes, some of class 0 and some that decompose.
MARKS = "\u0301\u0316\u0323\u0327\u0344\u034f\u05bc\u0b47\u0b3e\u0f71\u0f73\u0f75\u3099"
piles = st.tuples(st.sampled_from("aeệか\ufb2c"), st.text(MARKS, min_size=28, max_size=80))


def test_composes_accents_and_keeps_compatibility_forms():
    assert normalize("cafe\u0301 ﬁ ＃") == "caf\u00e9 ﬁ ＃"


@given(st.text() | st.lists(piles.map("".join), max_size=3).map("".join))
def test_is_exactly_nfc(text):
    assert normalize(text) == unicodedata.normalize("NFC", text)
