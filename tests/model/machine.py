"""Two ways to choose the moves: Hypothesis, which shrinks a failure, and a seeded walk."""

import random
from collections import Counter
from contextlib import closing

from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, rule

from tests.model.world import MOVES, World

SIDES = 2520  # Every small number divides it, so a die taken modulo one is fair.
_dice = st.integers(0, SIDES - 1)


class Machine(RuleBasedStateMachine):
    """One rule, because Hypothesis cannot weight several."""

    def __init__(self, edges):
        super().__init__()
        self.world = World(edges)

    @rule(move=st.sampled_from(MOVES), who=_dice, which=_dice, how=_dice)
    def play(self, move, who, which, how):
        self.world.play(move, who, which, how)

    def teardown(self):
        self.world.close()


class Disagreement(AssertionError):
    def __init__(self, seed, step, move, error):
        super().__init__(f"walk {seed}, step {step}, {move}: {error}")
        self.seed, self.step = seed, step


def walk(seed, steps, edges=None):
    """The same moves for a seed, always. Hypothesis mixes in constants from the source code."""
    dice = random.Random(seed)
    with closing(World(Counter() if edges is None else edges)) as world:
        for step in range(steps):
            move = dice.choice(MOVES), *(dice.randrange(SIDES) for _ in range(3))
            try:
                world.play(*move)
            except AssertionError as error:
                raise Disagreement(seed, step, move, error) from error
