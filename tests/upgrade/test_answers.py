"""The comparison that the upgrade tests rest on."""

import pytest

from tests.upgrade.answers import differences

BEFORE = {"data": [{"id": "1"}], "next_cursor": "a"}


def test_new_fields_and_another_cursor_are_no_difference():
    assert not list(differences(BEFORE, {"data": [{"id": "1", "poll": None}], "next_cursor": "b"}))


@pytest.mark.parametrize(
    "change", [{"data": []}, {"data": [{}]}, {"data": [{"id": 1}]}, {"next_cursor": None}]
)
def test_anything_lost_or_changed_is_one(change):
    assert len(list(differences(BEFORE, BEFORE | change))) == 1
