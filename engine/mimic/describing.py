"""Describing recorded positions in bulk, for learning."""

import numpy as np

from engine.core.board import Board
from engine.core.evaluation import Evaluation
from engine.core.jit import kernel
from engine.core.movegen import ALL, generate_moves
from engine.core.position import Position
from engine.core.searchstate import Search, new_search
from engine.learning.examples import Examples
from engine.learning.replay import go_to_example
from engine.mimic.features import MOVE_FACTS, POSITION_FACTS, Workspace, describe, new_workspace
from engine.mimic.network import Described, rating_terms


def describe_examples(examples: Examples, evaluation: Evaluation) -> Described:
    position, workspace = Board().position, new_workspace()
    starts, played = np.zeros(len(examples) + 1, np.int64), np.empty(len(examples), np.int64)
    _lay_out(position, workspace, examples.moves, examples.rows, starts, played)
    described = Described(
        np.empty((len(examples), POSITION_FACTS), np.int32),
        rating_terms(examples.rows["rating"]),
        starts,
        np.empty((starts[-1], MOVE_FACTS), np.int32),
        played,
    )
    _fill(position, evaluation, new_search(), workspace, examples.moves, examples.rows, described)
    return described


@kernel()
def _lay_out(
    position: Position,
    workspace: Workspace,
    moves: np.ndarray,
    rows: np.ndarray,
    starts: np.ndarray,
    played: np.ndarray,
) -> None:
    for example, row in enumerate(rows):
        recorded = go_to_example(position, moves, row)
        count = generate_moves(position, workspace.moves, ALL)
        starts[example + 1] = starts[example] + count
        for index in range(count):
            if workspace.moves[index] == recorded:
                played[example] = index


@kernel()
def _fill(
    position: Position,
    evaluation: Evaluation,
    search: Search,
    workspace: Workspace,
    moves: np.ndarray,
    rows: np.ndarray,
    described: Described,
) -> None:
    for example, row in enumerate(rows):
        go_to_example(position, moves, row)
        move_rows = described.move_rows[described.starts[example] :]
        describe(
            position, evaluation, search, workspace, described.position_rows[example], move_rows
        )
