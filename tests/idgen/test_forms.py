import json
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from hypothesis import given
from hypothesis import strategies as st

from idgen import MAX_ID, Snowflake, Tid, base62
from idgen.tid import TidClock
from tests import public_data


def twite_id(value):
    out = StringIO()
    call_command("id", "--json", "--", value, stdout=out)
    return json.loads(out.getvalue())


def test_a_tweet_id_from_twitter_decodes():
    decoded = twite_id("1860383419210817897")
    assert decoded["time"] == "2024-11-23T18:02:26.049Z"
    assert (decoded["worker"], decoded["sequence"]) == (358, 361)
    assert twite_id(decoded["base62"]) == decoded


@pytest.mark.parametrize("value", ["", "-1", str(2**63), "zzzzzzzzzzz", "a b", "z" * 13, "٣"])
def test_what_is_no_id_is_refused_by_name(value):
    with pytest.raises(CommandError, match="Cannot read"):
        twite_id(value)


@given(st.integers(0, MAX_ID))
def test_every_id_survives_both_forms(value):
    assert base62.decode(base62.encode(value)) == int(Snowflake.from_int(value)) == value


def test_base62_counts_digits_then_capitals_then_small_letters():
    assert [base62.encode(n) for n in (0, 9, 10, 35, 36, 61, 62)] == [*"09AZaz", "10"]


@given(*[st.builds(Tid, st.integers(0, 2**53 - 1), st.integers(0, 1023))] * 2)
def test_tids_sort_as_their_times_do(a, b):
    assert Tid.parse(str(a)) == a
    assert (str(a) < str(b)) == ((a.unix_us, a.clock_id) < (b.unix_us, b.clock_id))


def test_a_tid_has_the_clock_id_in_its_last_two_characters():
    assert str(Tid(0, 0)) == "2222222222222"
    assert str(Tid(1, 1023)) == "22222222223zz"
    assert twite_id("22222222223zz")["time"] == "1970-01-01T00:00:00.000001Z"


def test_tids_rise_while_the_clock_stands_or_goes_back():
    clock = TidClock(iter([9000, 9000, 1000, 20000]).__next__)
    assert [Tid.parse(clock.next()).unix_us for _ in range(4)] == [9, 10, 11, 20]


def interop_cases(kind):
    text = public_data.path(f"atproto-interop-tests/tid_syntax_{kind}.txt").read_text()
    cases = [line for line in text.splitlines() if line and not line.startswith("#")]
    assert cases
    return cases


def test_atprotos_valid_tids_are_read():
    assert [str(Tid.parse(case)) for case in interop_cases("valid")] == interop_cases("valid")


def test_atprotos_invalid_tids_are_refused():
    for case in interop_cases("invalid"):
        with pytest.raises(ValueError, match="a TID is"):
            Tid.parse(case)
