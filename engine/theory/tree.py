"""Game trees with chance and information sets."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

CHANCE = -1


@dataclass(eq=False, slots=True)
class InfoSet:
    # 0, 1 or CHANCE.
    player: int
    label: str
    actions: tuple[str, ...]
    # For chance only.
    probabilities: tuple[float, ...] = ()


class Node(NamedTuple):
    # The root's parent is -1.
    parent: int
    # Which of the parent's actions leads here.
    action: int
    # None at a leaf.
    infoset: InfoSet | None
    # What the first player has received on the way here, this node included.
    payoff: float


@dataclass(frozen=True, slots=True)
class Tree:
    players: tuple[str, ...]
    # A node comes after its parent.
    nodes: list[Node]


def backward_induction(tree: Tree) -> float | None:
    """The value of a game of perfect information; None for any other game."""
    sizes = Counter(node.infoset for node in tree.nodes)
    if any(size > 1 for infoset, size in sizes.items() if infoset and infoset.player != CHANCE):
        return None
    below: dict[int, dict[int, float]] = {}
    for index, node in reversed(list(enumerate(tree.nodes))):
        if node.infoset is None:
            value = node.payoff
        elif node.infoset.player == CHANCE:
            odds = node.infoset.probabilities
            value = sum(odds[action] * worth for action, worth in below.pop(index).items())
        else:
            value = (max, min)[node.infoset.player](below.pop(index).values())
        below.setdefault(node.parent, {})[node.action] = value
    return value
