"""How often a model's likeliest move is the one that a person played."""

from collections.abc import Sequence
from concurrent.futures import Executor
from functools import partial
from typing import Any

from engine.core.board import Board
from engine.learning.examples import FIRST_MEASURED_PLY
from engine.mimic.glance import ANYONE
from engine.mimic.mind import Mind
from engine.mimic.model import Model
from engine.mimic.person import NOBODY
from engine.mimic.sides import LONGEST, Side


def compare(
    before: Model, after: Model, sides: Sequence[Side], executor: Executor
) -> dict[str, Any]:
    """In the form that a trained evaluation's header has. Without sides, the shares are None."""
    figures = []
    for model in (before, after):
        found = [each for some in executor.map(partial(matches, model), sides) for each in some]
        figures.append({"moves": len(found), "matched": sum(found) / len(found) if found else None})
    return {"curve": figures, "validation": figures[-1]}


def matches(model: Model, side: Side) -> list[bool]:
    """For each of the side's moves from move 21."""
    rating = ANYONE if side.player.rating is None else side.player.rating
    mind, board, found = Mind(model, rating), Board(), []
    for move in side.record.moves[:LONGEST]:
        is_measured = board.turn == side.colour and board.ply >= FIRST_MEASURED_PLY
        if is_measured and (candidates := mind.candidates(board, NOBODY, None)):
            found.append(candidates.moves[candidates.logits(model.check).argmax()] == move)
        board.push(move)
    return found
