"""One game between two players."""

from dataclasses import dataclass

from engine.arena.referee import confirm
from engine.core.board import Board
from engine.players.outlook import Judge
from engine.players.player import Player, open_player
from engine.players.resignation import LostGame
from engine.players.seeds import derive_seed
from engine.players.spec import PlayerError, PlayerSpec, short_name
from engine.rules.record import Contestant, Ending, Record, Side

# The limit of computer tournaments. A game that reaches it is drawn.
MOST_PLIES = 320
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
    opening: tuple[str, ...]
    seed: int
    way_of_losing: LostGame | None
    headers: dict[str, str]


def enter(spec: PlayerSpec) -> Entrant:
    """Try a player out, so that a fault shows, and compiling happens, before workers start."""
    with open_player(spec) as player:
        player.choose(Board())
        return Entrant(spec, player.provenance)


def play_game(plan: Plan) -> Record:
    board = Board(moves=plan.opening)
    with (
        open_player(plan.black.spec, derive_seed(plan.seed, "b"), varied=True) as black,
        open_player(plan.white.spec, derive_seed(plan.seed, "w"), varied=True) as white,
    ):
        for entrant, player in ((plan.black, black), (plan.white, white)):
            if player.provenance != entrant.provenance:
                raise PlayerError(
                    f"player {entrant.spec}: a worker found other files than the run began with "
                    f"({player.provenance} instead of {entrant.provenance})"
                )
        winner, ending = play_out(board, (black, white), plan.way_of_losing)
    record = Record(
        moves=tuple(board.moves),
        black=Contestant(short_name(plan.black.spec)),
        white=Contestant(short_name(plan.white.spec)),
        winner=winner,
        ending=ending,
        headers=plan.headers,
    )
    confirm(record)
    return record


def play_out(
    board: Board, players: tuple[Player, Player], way_of_losing: LostGame | None
) -> tuple[Side | None, Ending]:
    """Play on `board` to the end of the game, and return the winner and the ending."""
    judge = Judge() if way_of_losing and not way_of_losing.mated else None
    while not (outcome := board.outcome()):
        if board.can_declare():
            return SIDES[board.turn], "declaration"
        if board.ply >= MOST_PLIES:
            return None, "impasse"
        gives_up = judge and way_of_losing and way_of_losing.resigns(judge.outlook(board))
        if gives_up or not (move := players[board.turn].choose(board).move):
            return SIDES[1 - board.turn], "resign"
        board.push(move)
    return outcome.winner, outcome.ending
