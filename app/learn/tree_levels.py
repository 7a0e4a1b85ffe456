"""Trees laid out by depth, so that one array operation can treat a whole level of all of them."""

from dataclasses import dataclass

import numpy as np

from app.learn.trees import Trees
from app.weather.arrays import Floats, Ints, Mask


@dataclass(frozen=True)
class Level:
    """The splits at one depth. Splits are numbered level by level, so each level has a span of the numbers."""

    span: slice
    places: Ints  # of its splits among the children of the level above: all on the left, then all on the right
    # The splits whose feature has been tested before on their path, each with the last such test and its outcome.
    repeats: Ints
    earlier: Ints
    went_left: Mask


@dataclass(frozen=True)
class Levels:
    """Arrays are by split."""

    by_depth: list[Level]
    nodes: Ints
    share: Floats  # of the training weight that goes left
    earlier_share: Floats  # the product of the shares along the path, at the earlier tests of the same feature

    @classmethod
    def of(cls, trees: Trees, features: int) -> "Levels":
        by_depth, nodes, start = [], trees.roots, 0
        split_nodes, share, earlier_share = np.zeros_like(trees.left), *np.ones((2, len(trees.left)), np.float32)
        # [node, feature]: twice the number of the split that last tested it, plus one if the path went left there.
        last_turns = np.full((len(nodes), features), -1, dtype=np.int32)
        while len(places := np.flatnonzero(trees.left[nodes] != nodes)):
            splits, span = nodes[places], slice(start, start + len(places))
            numbers, tested = np.arange(span.start, span.stop), trees.feature[splits]
            turns = last_turns[places, tested]
            repeats, earlier, went_left = numbers[turns >= 0], turns[turns >= 0] // 2, turns[turns >= 0] % 2 == 1
            by_depth.append(Level(span, places, repeats, earlier, went_left))
            split_nodes[span], share[span] = splits, trees.cover[trees.left[splits]] / trees.cover[splits]
            earlier_share[repeats] = earlier_share[earlier] * np.where(went_left, share[earlier], 1 - share[earlier])
            nodes, start = np.append(trees.left[splits], trees.right[splits]), span.stop
            last_turns = last_turns.take(np.append(places, places), axis=0)
            last_turns[np.arange(len(nodes)), np.append(tested, tested)] = np.append(2 * numbers + 1, 2 * numbers)
        return cls(by_depth, split_nodes[:start], share[:start], earlier_share[:start])
