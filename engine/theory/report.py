"""Everything that `solve` says about a game, as plain data."""

from typing import Any

from engine.theory.behavioural import behavioural_maxmin
from engine.theory.errors import TooLargeError
from engine.theory.matrix import Floats, MatrixGame, assess, pure_values, solve_matrix
from engine.theory.polynomial import as_text, polynomial
from engine.theory.pure import pure_maxmin
from engine.theory.recall import classify, spell_out
from engine.theory.sequences import Player, SequenceForm
from engine.theory.tree import Tree, backward_induction

FORMAT, VERSION = "shogi-turing solution", 1
Json = dict[str, Any]


def describe_matrix(game: MatrixGame) -> Json:
    labels = {"row_labels": list(game.rows), "column_labels": list(game.columns)}
    return {"format": FORMAT, "version": VERSION, "kind": "matrix", **labels}


def matrix_values(game: MatrixGame) -> Json:
    found = solve_matrix(game.payoffs)
    maxmin, minmax = pure_values(game.payoffs)
    return {
        "value": _tidy(found.payoff),
        "lower": _tidy(min(found.floor, found.payoff)),
        "upper": _tidy(max(found.ceiling, found.payoff)),
        "row": list(map(_tidy, found.row)),
        "column": list(map(_tidy, found.column)),
        "maxmin_pure": _tidy(maxmin),
        "minmax_pure": _tidy(minmax),
    }


def given_mixed(game: MatrixGame, row: Floats, column: Floats) -> Json:
    given = assess(game.payoffs, row, column)
    figures = {
        "payoff": given.payoff,
        "row_gain": max(given.ceiling - given.payoff, 0),
        "column_gain": max(given.payoff - given.floor, 0),
        "gap": given.gap,
    }
    return {"given": {name: _tidy(figure) for name, figure in figures.items()}}


def describe_tree(game: SequenceForm) -> Json:
    players = game.first, game.second
    findings = [classify(player) for player in players]
    return {
        "format": FORMAT,
        "version": VERSION,
        "kind": "tree",
        "players": [player.name for player in players],
        "recall": [finding.recall.value for finding in findings],
        "recall_proof": [
            finding.proof and [spell_out(player, history) for history in finding.proof]
            for player, finding in zip(players, findings, strict=True)
        ],
    }


def tree_values(tree: Tree, game: SequenceForm, seconds: float) -> Json:
    """A value that is not known is null, and `not_computed` says why."""
    found = behavioural_maxmin(game, seconds)
    values: Json = dict.fromkeys(["maxmin_pure", "minmax_pure", "maxmin_behavioural"])
    reasons = {}
    induced = backward_induction(tree)
    for key, side, sign in (("maxmin_pure", game, 1), ("minmax_pure", game.swapped(), -1)):
        try:
            values[key] = _tidy(sign * pure_maxmin(side) if induced is None else induced)
        except TooLargeError as reason:
            reasons[key] = str(reason)
    if found.closed:
        values["maxmin_behavioural"] = _tidy(found.lower)
    else:
        reasons["maxmin_behavioural"] = (
            "the bounds had not met when the search ran out of time (see --seconds) or precision"
        )
    return {
        **values,
        "lower": _tidy(found.lower),
        "upper": _tidy(found.upper),
        "method": found.method,
        "strategies": [
            _by_label(game.first, found.strategy),
            _by_label(game.second, found.counter_strategy),
        ],
        "not_computed": reasons,
    }


def given_behavioural(game: SequenceForm, first: Floats, second: Floats) -> Json:
    return {"given": {"payoff": _tidy(game.expected_payoff(first, second))}}


def payoff_polynomial(tree: Tree) -> Json:
    terms = polynomial(tree)
    listed = [
        {"coefficient": term.coefficient, "factors": [each._asdict() for each in term.factors]}
        for term in terms
    ]
    return {"polynomial": {"text": as_text(terms), "terms": listed}}


def _by_label(player: Player, strategy: Floats | None) -> Json | None:
    if strategy is None:
        return None
    return {
        infoset.label: dict(zip(infoset.actions, map(_tidy, strategy[moves]), strict=True))
        for infoset, moves in player.moves.items()
    }


def _tidy(value: float) -> float:
    """Without the last digits, which are rounding error, and without the sign of -0."""
    return float(f"{value:.14g}") + 0.0
