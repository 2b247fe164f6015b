"""One game between two players."""

from collections.abc import Sequence
from dataclasses import dataclass

from engine.arena.referee import confirm
from engine.core.board import Board
from engine.players.conventions import Habits
from engine.players.player import open_player
from engine.players.seat import DECLARE, RESIGN, Seat
from engine.players.seeds import derive_seed
from engine.players.spec import PlayerError, PlayerSpec, short_name
from engine.rules.record import Contestant, Ending, Record, Side
from engine.rules.referee import MOST_PLIES

SIDES: tuple[Side, Side] = ("b", "w")


@dataclass(frozen=True)
class Entrant:
    """A player, with the hashes of the files that it had when the run began."""

    spec: PlayerSpec
    provenance: dict[str, str]

    def headers(self, role: str = "") -> dict[str, str]:
        fields = {"PLAYER": str(self.spec)} | self.provenance
        return {role + name: value for name, value in fields.items()}


@dataclass(frozen=True)
class Plan:
    """All that decides a game, so that any worker plays the same one."""

    black: Entrant
    white: Entrant
    habits: Habits
    headers: dict[str, str]


def enter(spec: PlayerSpec) -> Entrant:
    """Try a player out, so that a fault shows, and compiling happens, before workers start."""
    with open_player(spec) as player:
        player.choose(Board())
        return Entrant(spec, player.provenance)


def play_game(plan: Plan) -> Record:
    board = Board()
    with (
        open_player(plan.black.spec, derive_seed(plan.habits.seed, "b"), varied=True) as black,
        open_player(plan.white.spec, derive_seed(plan.habits.seed, "w"), varied=True) as white,
    ):
        for entrant, player in ((plan.black, black), (plan.white, white)):
            if player.provenance != entrant.provenance:
                raise PlayerError(
                    f"player {entrant.spec}: a worker found other files than the run began with "
                    f"({player.provenance} instead of {entrant.provenance})"
                )
        winner, ending = play_out(board, [Seat(black, plan.habits), Seat(white, plan.habits)])
    record = Record(
        moves=tuple(board.moves),
        black=Contestant(short_name(plan.black.spec), program=True),
        white=Contestant(short_name(plan.white.spec), program=True),
        winner=winner,
        ending=ending,
        headers=plan.headers,
    )
    confirm(record)
    return record


def play_out(board: Board, seats: Sequence[Seat]) -> tuple[Side | None, Ending]:
    """Play on `board` to the end of the game, and return the winner and the ending."""
    while not (outcome := board.outcome()):
        if board.ply >= MOST_PLIES and not board.can_declare():
            return None, "impasse"
        move = seats[board.turn].move(board).move
        if move == DECLARE:
            return SIDES[board.turn], "declaration"
        if move == RESIGN:
            return SIDES[1 - board.turn], "resign"
        board.push(move)
    return outcome.winner, outcome.ending
