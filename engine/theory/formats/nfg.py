"""Gambit's strategic games, with a list of payoffs or a list of outcomes."""

import numpy as np

from engine.theory.formats.gambit import Tokens
from engine.theory.limits import MAX_MATRIX_CELLS
from engine.theory.matrix import MatrixGame
from engine.theory.numerals import unique_labels


def read_nfg(text: str, name: str) -> MatrixGame:
    tokens = Tokens(text, name)
    tokens.prologue("NFG", "1")
    tokens.expect("{", "before the strategies")
    rows = _strategies(tokens, MAX_MATRIX_CELLS)
    columns = _strategies(tokens, MAX_MATRIX_CELLS // len(rows))
    tokens.expect("}", "after two players' strategies")
    tokens.optional_label()
    outcomes = _outcomes(tokens) if tokens.accept("{") else None
    shape = f"a {len(rows)} × {len(columns)} game"
    payoff = f"another payoff for {shape}"
    cells = []
    for _ in range(len(rows) * len(columns)):
        position = tokens.position
        if outcomes is None:
            cells.append((tokens.number(payoff), tokens.number(payoff), position))
        elif (number := tokens.integer(f"another outcome's number for {shape}")) < len(outcomes):
            cells.append((*outcomes[number], position))
        else:
            raise tokens.error(f"there is no outcome {number}", position)
    if tokens.next:
        raise tokens.unexpected(f"the end of the file after the last cell of {shape}")
    tokens.require_constant_sum(cells)
    # The first player's strategy changes fastest.
    payoffs = np.array([cell[0] for cell in cells]).reshape(len(columns), len(rows)).T
    return MatrixGame(payoffs, unique_labels(rows), unique_labels(columns))


def _strategies(tokens: Tokens, most: int) -> list[str]:
    position = tokens.position
    if tokens.next == "{":
        names = tokens.labels("the strategies")
    else:
        names = [""] * min(tokens.integer("a player's strategies, or their number"), most + 1)
    if not names:
        raise tokens.error("a player has no strategies", position)
    if len(names) > most:
        cause = f"the matrix has more than {MAX_MATRIX_CELLS:,} cells, the limit"
        raise tokens.error(cause, position)
    return names


def _outcomes(tokens: Tokens) -> list[tuple[float, float]]:
    outcomes = [(0.0, 0.0)]
    while not tokens.accept("}"):
        tokens.expect("{", "before an outcome, or } after the last")
        tokens.optional_label()
        outcomes.append(tokens.payoffs())
    return outcomes
