"""What a player forgets, and the two histories that show it."""

from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass
from enum import StrEnum

from engine.theory.sequences import History, Player
from engine.theory.tree import InfoSet


class Recall(StrEnum):
    PERFECT = "perfect"
    A_LOSS = "a-loss"
    SIGNAL_LOSS = "signal-loss"
    ABSENT_MINDED = "absent-minded"

    @property
    def loses_nothing_when_pure(self) -> bool:
        """Whether a pure strategy can reach only one history of each set.

        Such a player replies to a known strategy as well as one who forgets nothing.
        """
        return self in (Recall.PERFECT, Recall.A_LOSS)


@dataclass(frozen=True, slots=True)
class Finding:
    recall: Recall
    # Two histories of one set. Perfect recall has none.
    proof: tuple[History, History] | None = None


def classify(player: Player) -> Finding:
    """Walk the player's histories depth first, and see where those of one set part.

    Only neighbours in that order need comparing: any two part where some neighbours do.
    """
    following = defaultdict(list)
    for history in player.histories:
        following[history.before].append(history)
    proofs: dict[Recall, tuple[History, History]] = {}
    latest: dict[InfoSet, tuple[int, History]] = {}
    # When each step of the way here was entered. Sequences have even depths and histories odd.
    entered: list[int] = []
    pending: list[tuple[int, int | History]] = [(0, 0)]
    clock = 0
    while pending:
        depth, step = pending.pop()
        clock += 1
        entered[depth:] = [clock]
        if isinstance(step, int):
            pending += [(depth + 1, history) for history in reversed(following[step])]
            continue
        if step.infoset in latest:
            then, other = latest[step.infoset]
            fork = bisect_right(entered, then) - 1
            kind = Recall.A_LOSS if fork % 2 else Recall.SIGNAL_LOSS
            proofs.setdefault(
                Recall.ABSENT_MINDED if entered[fork] == then else kind, (other, step)
            )
        latest[step.infoset] = clock, step
        pending += [(depth + 1, sequence) for sequence in reversed(step.after)]
    for recall in (Recall.ABSENT_MINDED, Recall.SIGNAL_LOSS, Recall.A_LOSS):
        if recall in proofs:
            return Finding(recall, proofs[recall])
    return Finding(Recall.PERFECT)


def spell_out(player: Player, history: History) -> list[str]:
    """Set, action, set, action, …, set."""
    moves = (player.move_labels[player.last_move[step]] for step in player.steps(history.before))
    return [*(label for move in moves for label in move), history.infoset.label]
