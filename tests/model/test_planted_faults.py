import pytest

from tests.model.machine import Disagreement, walk
from tests.model.planted import FAULTS

STEPS = 40
WALKS = 150


@pytest.mark.parametrize("name", FAULTS)
def test_the_model_finds_a_planted_fault(small_twite, monkeypatch, name):
    plant, first_seed = FAULTS[name]
    with monkeypatch.context() as patch:
        plant(patch)
        finding = first_failure(range(first_seed, first_seed + WALKS))
    assert finding, "the fault went unnoticed"
    print(name, str(finding).splitlines()[0])
    walk(finding.seed, finding.step + 1)  # The same moves pass without it.


def first_failure(seeds):
    for seed in seeds:
        try:
            walk(seed, STEPS)
        except Disagreement as finding:
            return finding
    return None
