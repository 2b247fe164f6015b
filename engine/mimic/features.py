"""A position and each of its legal moves, as rows of the network's table.

Every fact is seen from the mover's side, and is a few small integers hashed to one row. The order
and meaning of the facts are part of the file format: a change needs a new version.
"""

from typing import NamedTuple

import numpy as np

from engine.core.attacks import first_occupied, in_check
from engine.core.evaluation import WEIGHT_SCALE, Evaluation, evaluation_change
from engine.core.exchange import exchange_value, gain_by_taking
from engine.core.geometry import CELLS, FILE_OF, LINES, RANK_OF, SQUARES, STEP, distance
from engine.core.jit import inlined, kernel
from engine.core.movegen import ALL, generate_moves
from engine.core.moves import MOST_MOVES, destination, is_drop, is_promotion, origin
from engine.core.pieces import (
    BLACK,
    EMPTY,
    KINDS,
    KING,
    MOST_PIECES,
    PAWN,
    WALL,
    capture_value,
    kind_of,
)
from engine.core.position import (
    Position,
    captured_kind,
    earlier_move,
    make_move,
    moving_kind,
    unmake_move,
)
from engine.core.search import RECAPTURES_ONLY, quiesce
from engine.core.searchstate import INFINITE, KNOWN_WIN, Search, begin_search, descend
from engine.mimic.tactics import aims, best_capture, best_threat, count_cover, king_safety

ROW_BITS = 18
ROWS = 1 << ROW_BITS
_SITUATION_FACTS, _GEOMETRY_FACTS, _TACTICAL_FACTS, _SEARCH_FACTS = 12, 20, 20, 4
POSITION_FACTS = _SITUATION_FACTS + MOST_PIECES
MOVE_FACTS = _GEOMETRY_FACTS + _TACTICAL_FACTS + _SEARCH_FACTS + 2 * LINES
# A move this much worse than the best is simply bad, and searching for how bad would be slow.
_HOPELESS = 1200
# People follow an exchange for a move or two, and then look only at recaptures.
_GLANCE = RECAPTURES_ONLY + 2


class Workspace(NamedTuple):
    moves: np.ndarray
    scores: np.ndarray
    scratch: np.ndarray
    cover: np.ndarray


class Situation(NamedTuple):
    """What every move of a position is compared with."""

    best_score: int
    # What the mover can win at once, what the opponent threatens to, and on which squares.
    chance: int
    chance_square: int
    threat: int
    threat_square: int


def new_workspace() -> Workspace:
    moves, scratch = np.zeros((2, MOST_MOVES), np.int16)
    return Workspace(moves, np.zeros(MOST_MOVES, np.int32), scratch, np.zeros((2, CELLS), np.int8))


@inlined
def _fact(first: int, second: int = 0, third: int = 0, fourth: int = 0) -> int:
    return ((first * 1021 + second) * 1021 + third) * 1021 + fourth


@inlined
def _row(column: int, fact: int) -> int:
    mixed = (fact * 256 + column + 1) * 0x2545F4914F6CDD1D
    return (mixed ^ mixed >> 31) * 0x369DEA0F31A53F85 >> 40 & (ROWS - 1)


@inlined
def _write(rows: np.ndarray, column: int, facts: tuple[int, ...]) -> int:
    for fact in facts:
        rows[column] = _row(column, fact)
        column += 1
    return column


@inlined
def _level(points: int, unit: int = 40) -> int:
    """A score on a coarse scale, finer near 0."""
    level = 0
    while unit * level * (level + 1) // 2 < abs(points) and level < 14:
        level += 1
    return level if points > 0 else -level


@inlined
def _seen(position: Position, square: int) -> int:
    """A square, with the board turned so that the mover plays up it."""
    return square if position.turn == BLACK else SQUARES[0] + SQUARES[-1] - square


@inlined
def _seen_piece(position: Position, square: int) -> int:
    piece = position.squares[square]
    return piece if position.turn == BLACK or piece == EMPTY or piece == WALL else piece ^ WALL  # noqa: SIM109


@inlined
def _offset(position: Position, start: int, end: int) -> int:
    """How one square lies from another, with left and right alike."""
    ranks = RANK_OF[end] - RANK_OF[start]
    return abs(FILE_OF[end] - FILE_OF[start]) * 17 + (ranks if position.turn == BLACK else -ranks)


@inlined
def _actor(position: Position, move: int) -> int:
    """The kind of piece, with a dropped one counted as another kind."""
    return moving_kind(position, move) + KINDS * is_drop(move)


@inlined
def _last_victim(position: Position, plies_ago: int) -> int:
    ply = position.ply - plies_ago
    return kind_of(position.past_captures[ply]) if ply >= 0 else EMPTY


@inlined
def _hand_size(position: Position, colour: int) -> int:
    pieces = 0
    for kind in range(PAWN + 1, KING):
        pieces += position.hands[colour, kind]
    return min(pieces, 8)


@inlined
def _describe_position(
    position: Position, cover: np.ndarray, situation: Situation, count: int, rows: np.ndarray
) -> None:
    us, last = position.turn, earlier_move(position, 1)
    attacked, exits, guards = king_safety(position, cover, us)
    their_attacked, their_exits, their_guards = king_safety(position, cover, us ^ 1)
    facts = (
        _fact(min(position.ply // 8, 16)),
        _fact(_level(situation.best_score, 60)),
        _fact(in_check(position), min(count // 20, 8)),
        _fact(_level(situation.chance)),
        _fact(_level(situation.threat)),
        _fact(attacked, exits),
        _fact(their_attacked, their_exits),
        _fact(guards, their_guards),
        _fact(_hand_size(position, us)),
        _fact(_hand_size(position, us ^ 1)),
        _fact(
            kind_of(position.squares[destination(last)]), is_drop(last), _last_victim(position, 1)
        ),
        _fact(_seen(position, destination(last)), _last_victim(position, 2) != EMPTY),
    )
    for column, fact in enumerate(facts):
        rows[column] = _row(MOVE_FACTS + column, fact)
    column, pieces = _SITUATION_FACTS, MOVE_FACTS + _SITUATION_FACTS
    for square in SQUARES:
        if position.squares[square] != EMPTY:
            rows[column] = _row(
                pieces, _fact(_seen_piece(position, square), _seen(position, square))
            )
            column += 1
    for colour in range(2):
        for kind in range(PAWN, KING):
            for held in range(position.hands[colour, kind]):
                rows[column] = _row(pieces + 1, _fact(colour == us, kind, held))
                column += 1
    # A handicap game has fewer pieces.
    for spare in range(column, POSITION_FACTS):
        rows[spare] = _row(pieces + 2, 0)


@inlined
def _geometry(position: Position, move: int) -> tuple[int, ...]:
    """Where the move goes, beside the kings and the last moves."""
    us, actor, end = position.turn, _actor(position, move), destination(move)
    start = end if is_drop(move) else origin(move)
    king, their_king = position.kings[us], position.kings[us ^ 1]
    last, own_last = earlier_move(position, 1), earlier_move(position, 2)
    answered, continued = destination(last), destination(own_last)
    here, there = _seen(position, start), _seen(position, end)
    answered_piece = _seen_piece(position, answered)
    king_wing = FILE_OF[_seen(position, king)] // 3
    return (
        _fact(actor, is_promotion(move), RANK_OF[there], RANK_OF[here] < 3),
        _fact(actor, there),
        _fact(actor, here, there),
        _fact(actor, there, king_wing, FILE_OF[_seen(position, their_king)] // 3),
        _fact(actor, _offset(position, start, end), min(position.ply // 30, 3)),
        _fact(actor, _offset(position, king, end)),
        _fact(actor, _offset(position, their_king, end)),
        _fact(actor, _offset(position, king, start)),
        _fact(distance(start, their_king), distance(end, their_king), is_drop(move)),
        _fact(distance(start, king), distance(end, king), is_drop(move)),
        _fact(_offset(position, answered, end), is_drop(move)),
        _fact(_offset(position, answered, start), is_drop(move)),
        _fact(actor, answered_piece, _offset(position, answered, end))
        if distance(answered, end) <= 2
        else _fact(actor),
        _fact(end == answered, _last_victim(position, 1), captured_kind(position, move)),
        _fact(_offset(position, continued, end), is_drop(own_last)),
        _fact(actor, start == continued, end == origin(own_last), is_drop(own_last)),
        _fact(actor, _seen_piece(position, continued), _offset(position, continued, end))
        if distance(continued, end) <= 2
        else _fact(actor),
        _fact(
            start == destination(earlier_move(position, 4)),
            end == origin(earlier_move(position, 4)),
            end == destination(earlier_move(position, 3)),
            end == origin(last),
        ),
        _fact(min(distance(origin(own_last), end), 3), is_drop(own_last), is_drop(move)),
        _fact(actor, min(position.hands[us, moving_kind(position, move) % KING], 4))
        if is_drop(move)
        else _fact(actor, _last_victim(position, 2)),
    )


@inlined
def _tactics(
    position: Position, workspace: Workspace, situation: Situation, move: int
) -> tuple[int, ...]:
    """What the move takes, risks, threatens and parries."""
    us, cover, actor = position.turn, workspace.cover, _actor(position, move)
    end, victim = destination(move), captured_kind(position, move)
    start = end if is_drop(move) else origin(move)
    answered = destination(earlier_move(position, 1))
    exchange = exchange_value(position, move)
    was_hanging = aimed_at = had_room = guarded = 0
    if not is_drop(move):
        if cover[us ^ 1, start] > 0:
            was_hanging = gain_by_taking(position, start, us ^ 1, capture_value(actor))
        aimed_at, _, _, had_room, _, guarded, _ = aims(position, cover, start, end)
    was_checked = in_check(position)

    make_move(position, move)
    checks = in_check(position)
    left, left_square = best_capture(position, workspace.scratch)
    made, made_square = best_threat(position, workspace.scratch)
    threatened = kind_of(position.squares[made_square])
    first, second, loose, room, attack, defence, defends = aims(
        position, cover, end, situation.threat_square
    )
    hits_last_mover = aims(position, cover, end, answered)[6]
    replies = generate_moves(position, workspace.scratch, ALL) if checks else -1
    unmake_move(position)

    safe = exchange >= 0
    return (
        _fact(actor, victim, safe),
        _fact(_level(exchange), victim != EMPTY, is_drop(move)),
        _fact(actor, min(cover[us, end], 3), min(cover[us ^ 1, end], 3)),
        _fact(actor, min(cover[us, start], 2), min(cover[us ^ 1, start], 2)),
        _fact(_level(was_hanging), safe, start == situation.threat_square),
        _fact(actor, checks, safe, was_checked),
        _fact(min(replies, 8), safe, victim != EMPTY),
        _fact(_level(left), left_square == end),
        _fact(
            _level(situation.threat, 120), _level(left, 120), left_square == situation.threat_square
        ),
        _fact(_level(made), safe),
        _fact(_level(made - situation.chance), made_square == situation.chance_square),
        _fact(threatened, _level(made, 120), _level(left, 120)),
        _fact(end == situation.chance_square, _level(situation.chance, 120), victim != EMPTY),
        _fact(actor, first, safe, loose),
        _fact(first, second, safe),
        _fact(actor, min(attack, 4), safe),
        _fact(actor, min(defence, 4), min(guarded, 4)),
        _fact(actor, _level(room - had_room, 1)),
        _fact(defends, hits_last_mover, actor, safe),
        _fact(aimed_at, first, victim != EMPTY),
    )


@inlined
def _surroundings(
    position: Position, cover: np.ndarray, move: int, rows: np.ndarray, column: int
) -> None:
    """Along each line: the destination's nearest piece, and the origin's neighbour or its cover."""
    us, actor, end = position.turn, _actor(position, move), destination(move)
    for direction in range(LINES):
        step = STEP[direction] if position.turn == BLACK else -STEP[direction]
        nearest = first_occupied(position, end, step)
        away = min((nearest - end) // step, 3)
        rows[column] = _row(column, _fact(actor, _seen_piece(position, nearest), away))
        if is_drop(move):
            beside = _fact(actor, cover[us, end + step] > 0, cover[us ^ 1, end + step] > 0)
        else:
            beside = _fact(actor, _seen_piece(position, origin(move) + step))
        rows[column + 1] = _row(column + 1, beside)
        column += 2


@kernel()
def describe(
    position: Position,
    evaluation: Evaluation,
    search: Search,
    workspace: Workspace,
    position_rows: np.ndarray,
    move_rows: np.ndarray,
) -> int:
    """Describe the position and the legal moves, list those in the workspace, and count them."""
    count = generate_moves(position, workspace.moves, ALL)
    begin_search(position, evaluation, search)
    best = -KNOWN_WIN
    for index in range(count):
        descend(position, evaluation, search, 0, workspace.moves[index])
        score = -quiesce(position, evaluation, search, 1, _GLANCE, -INFINITE, _HOPELESS - best)
        unmake_move(position)
        workspace.scores[index] = score
        best = max(best, score)

    count_cover(position, workspace.cover)
    chance, chance_square = best_capture(position, workspace.scratch)
    threat, threat_square = best_threat(position, workspace.scratch)
    situation = Situation(best, chance, chance_square, threat, threat_square)
    _describe_position(position, workspace.cover, situation, count, position_rows)

    side = 1 if position.turn == BLACK else -1
    standing = side * search.totals[0] // WEIGHT_SCALE
    for index in range(count):
        move, rows = workspace.moves[index], move_rows[index]
        score = max(workspace.scores[index], best - _HOPELESS)
        better = 0
        for other in range(count):
            better += workspace.scores[other] > score
        looks = side * evaluation_change(position, evaluation, move) // WEIGHT_SCALE
        searched = (
            _fact(_level(best - score, 20), score >= KNOWN_WIN),
            _fact(_level(better, 1)),
            _fact(_level(looks, 10), captured_kind(position, move) != EMPTY, is_drop(move)),
            _fact(_level(score - standing, 30)),
        )
        column = _write(rows, 0, _geometry(position, move))
        column = _write(rows, column, _tactics(position, workspace, situation, move))
        _surroundings(position, workspace.cover, move, rows, _write(rows, column, searched))
    return count
