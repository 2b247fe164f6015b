"""Gambit's extensive games: the nodes of the tree, in prefix order."""

from engine.theory.formats.gambit import Tokens
from engine.theory.limits import MAX_NODES
from engine.theory.numerals import distribution, unique_labels
from engine.theory.tree import CHANCE, InfoSet, Node, Tree


def read_efg(text: str, name: str) -> Tree:
    return _Reader(Tokens(text, name)).read()


class _Reader:
    """A set or an outcome is described where it first appears, and may be again, alike."""

    def __init__(self, tokens: Tokens) -> None:
        self._tokens = tokens
        self._infosets: dict[tuple[int, int], InfoSet] = {}
        self._outcomes = {0: (0.0, 0.0)}

    def read(self) -> Tree:
        tokens = self._tokens
        players = tokens.prologue("EFG", "2")
        tokens.optional_label()
        nodes: list[Node] = []
        leaves = []
        # The places that await a node, each with both players' payoffs so far.
        vacant = [(-1, 0, 0.0, 0.0)]
        while vacant:
            if len(nodes) + len(vacant) > MAX_NODES:
                raise tokens.error(f"the tree has more than {MAX_NODES:,} nodes, the limit")
            parent, action, first, second = vacant.pop()
            position = tokens.position
            infoset = self._node()
            gains = self._outcome()
            first, second = first + gains[0], second + gains[1]
            if infoset is None:
                leaves.append((first, second, position))
            else:
                actions = reversed(range(len(infoset.actions)))
                vacant += [(len(nodes), each, first, second) for each in actions]
            nodes.append(Node(parent, action, infoset, first))
        if tokens.next:
            raise tokens.unexpected("the end of the file, as every action has its node")
        tokens.require_constant_sum(leaves)
        self._label_infosets()
        return Tree(players, nodes)

    def _node(self) -> InfoSet | None:
        tokens = self._tokens
        kind = tokens.next.lower()
        if kind not in ("c", "p", "t"):
            raise tokens.unexpected("a node (c, p or t) for an action that has none yet")
        tokens.position += 1
        tokens.label("the node's name")
        if kind == "t":
            return None
        if kind == "c":
            return self._infoset(CHANCE)
        if tokens.next not in ("1", "2"):
            raise tokens.unexpected("the player's number, 1 or 2")
        return self._infoset(tokens.integer("the player's number") - 1)

    def _infoset(self, player: int) -> InfoSet:
        tokens, position = self._tokens, self._tokens.position
        number = tokens.integer("the information set's number")
        label = tokens.optional_label()
        known = self._infosets.get((player, number))
        if tokens.next != "{":
            if known is None:
                raise tokens.error(f"information set {number} is new, but has no actions", position)
            return known
        if player == CHANCE:
            infoset = InfoSet(player, label, *self._lottery())
        else:
            infoset = InfoSet(player, label, tuple(tokens.labels("the actions")))
        if not infoset.actions:
            raise tokens.error(f"information set {number} has no actions", position)
        if known and (known.actions, known.probabilities) != (
            infoset.actions,
            infoset.probabilities,
        ):
            what = "actions or probabilities" if player == CHANCE else "actions"
            raise tokens.error(f"information set {number} had other {what} before", position)
        return self._infosets.setdefault((player, number), infoset)

    def _lottery(self) -> tuple[tuple[str, ...], tuple[float, ...]]:
        tokens, position = self._tokens, self._tokens.position
        tokens.expect("{", "before the actions")
        actions, odds = [], []
        while not tokens.accept("}"):
            actions.append(tokens.label("} or an action"))
            odds.append(tokens.number("the action's probability"))
        try:
            return tuple(actions), distribution(odds)
        except ValueError as error:
            raise tokens.error(str(error), position) from error

    def _outcome(self) -> tuple[float, float]:
        tokens, position = self._tokens, self._tokens.position
        number = tokens.integer("the outcome's number")
        tokens.optional_label()
        if tokens.accept("{"):
            payoffs = tokens.payoffs()
            if self._outcomes.setdefault(number, payoffs) != payoffs:
                cause = "had other payoffs before" if number else "stands for no payoffs"
                raise tokens.error(f"outcome {number} {cause}; use a new number", position)
        elif number not in self._outcomes:
            raise tokens.error(f"outcome {number} is new, but has no payoffs", position)
        return self._outcomes[number]

    def _label_infosets(self) -> None:
        for player in (0, 1):
            own = {n: each for (owner, n), each in self._infosets.items() if owner == player}
            labels = unique_labels([infoset.label for infoset in own.values()], list(own))
            for infoset, label in zip(own.values(), labels, strict=True):
                infoset.label, infoset.actions = label, unique_labels(infoset.actions)
