from hypothesis import given
from hypothesis import strategies as st

from tweets.text.punycode import encoded_length


def test_an_ascii_label_is_not_encoded():
    assert encoded_length("example") == 7


@given(st.text(max_size=63) | st.text("ab-éüдяあい漢😀", max_size=63), st.sampled_from("éдあ😀"))
def test_agrees_with_the_standard_codec(text, international):
    label = text + international
    assert encoded_length(label) == len(b"xn--" + label.encode("punycode"))
