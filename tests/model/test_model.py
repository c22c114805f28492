import os
import random
from collections import Counter

import hypothesis
from hypothesis.stateful import run_state_machine_as_test

from tests.model.machine import Machine, walk

# See docs/model-test.md.
RUNS = int(os.environ.get("MODEL_RUNS", "0"))
SEED = int(os.environ.get("MODEL_SEED", random.getrandbits(32) if RUNS else 1))
STEPS = 100
SETTINGS = hypothesis.settings(
    max_examples=RUNS or 8,
    stateful_step_count=STEPS,
    deadline=None,
    database=None,
    derandomize=False,
    report_multiple_bugs=False,
    suppress_health_check=list(hypothesis.HealthCheck),
    phases=[hypothesis.Phase.generate, *([hypothesis.Phase.shrink] if RUNS else [])],
)

# A run that never reached one of these would prove less than it seems to.
EDGES = {
    "a home equalled the model",
    "a home was read with work outstanding",
    "a home was read without Redis",
    "a home was paged past its window",
    "a page ran out of budget",
    "a cursor held an undecided retweet",
    "a repeated retweet was dropped",
    "a poll ran ahead of a delivery",
    "a job overtook an older one",
    "a job ran again",
    "a job stopped between pages",
    "a request died after its commit",
    "a request died and was sent again",
    "a write landed in the middle of other work",
    "a new threshold moved an author",
    "a followers tweet was shown",
    "a followers tweet was hidden",
    "a mentioned tweet was shown",
    "a mentioned tweet was hidden",
    "a list equalled the model",
    "a list was read without Redis",
    "a hashtag brought a tweet home",
    "a retweet was hidden",
    "an author was RISING",
    "an author was CELEBRITY",
    "an author was FADED",
}


def test_twite_agrees_with_the_model(small_twite):
    print("MODEL_SEED", SEED)
    machine = hypothesis.seed(SEED)(lambda: Machine(Counter()))
    run_state_machine_as_test(machine, settings=SETTINGS)


def test_it_agrees_on_walks_that_reach_every_edge(small_twite):
    """Hypothesis's runs are variations on a few, and shift with the source. Walks do neither."""
    edges = Counter()
    for done in range(RUNS + 30):
        if done >= (RUNS or 4) and set(+edges) >= EDGES:
            break
        walk(SEED + done, STEPS, edges)
    print(*(f"{count:6}  {edge}" for edge, count in edges.most_common()), sep="\n")
    assert not EDGES - set(+edges), "these edges were never reached"
