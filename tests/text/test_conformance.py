"""Twitter's own conformance cases, read from `$TWITE_TEST_DATA/twitter-text`."""

import json
import os
from functools import cache
from pathlib import Path

import pytest
import yaml

from tweets.text import MAX_LENGTH, extract, weighted_length
from tweets.text.domains import TOP_LEVEL_DOMAINS

DATA = Path(os.environ.get("TWITE_TEST_DATA", ""), "twitter-text")
AVAILABLE = "TWITE_TEST_DATA" in os.environ and DATA.is_dir()

pytestmark = pytest.mark.skipif(
    not AVAILABLE, reason="needs Twitter's conformance cases in $TWITE_TEST_DATA/twitter-text"
)


@cache
def sections(file):
    return yaml.safe_load((DATA / file).read_text(encoding="utf-8"))["tests"]


def cases(file, *names):
    if not AVAILABLE:
        return [pytest.param(None, None, None, id="no-data")]
    return [
        pytest.param(name, case["text"], case["expected"], id=f"{name}: {case['description']}")
        for name in names
        for case in sections(file)[name]
    ]


def entities(section, text):
    kind = section.removeprefix("tco_").split("_")[0]
    return getattr(extract(text), kind)


@pytest.mark.parametrize(
    ("section", "text", "expected"),
    cases(
        "extract.yml",
        "mentions",
        "hashtags",
        "hashtags_from_astral",
        "cashtags",
        "urls",
        "tco_urls_with_params",
    ),
)
def test_entities(section, text, expected):
    assert [entity.text for entity in entities(section, text)] == expected


@pytest.mark.parametrize(
    ("section", "text", "expected"),
    cases(
        "extract.yml",
        "mentions_with_indices",
        "hashtags_with_indices",
        "cashtags_with_indices",
        "urls_with_indices",
        "urls_with_directional_markers",
    ),
)
def test_offsets(section, text, expected):
    found = [[entity.text, [entity.start, entity.end]] for entity in entities(section, text)]
    assert found == [list(entity.values()) for entity in expected]


@pytest.mark.parametrize(
    ("section", "text", "expected"),
    cases(
        "validate.yml",
        "WeightedTweetsWithDiscountedEmojiCounterTest",
        "UnicodeDirectionalMarkerCounterTest",
    ),
)
def test_length(section, text, expected):
    assert weighted_length(text) == expected["weightedLength"]


def test_weights_change_where_twitters_configuration_says():
    config = json.loads((DATA / "v3.json").read_text())
    assert config["maxWeightedTweetLength"] == MAX_LENGTH
    for span in config["ranges"]:
        assert weighted_length(chr(span["end"])) == span["weight"] / config["scale"]
        assert weighted_length(chr(span["start"])) == span["weight"] / config["scale"]
        assert weighted_length(chr(span["end"] + 1)) == config["defaultWeight"] / config["scale"]


@pytest.mark.parametrize("section", ["country", "generic"])
def test_top_level_domains_that_still_exist(section):
    listed = sections("tlds.yml")[section]
    current = [case for case in listed if case["text"].rpartition(".")[2] in TOP_LEVEL_DOMAINS]
    assert len(current) > 0.8 * len(listed)
    for case in current:
        assert [url.text for url in extract(case["text"]).urls] == case["expected"]
