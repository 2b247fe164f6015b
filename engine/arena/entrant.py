"""A player as a run knows it: tried out once, and described for the records."""

import functools
from dataclasses import dataclass

from engine.core.board import Board
from engine.players.options import option_key
from engine.players.player import open_player
from engine.players.spec import MimicSpec, OutsideSpec, PlayerSpec

# Stockfish's offspring weaken themselves with dice that are seeded by the time of day.
_FULL_STRENGTH = {"skill_level": "20", "uci_limitstrength": "false"}
_PLIES_COMPARED = 12


@dataclass(frozen=True)
class Entrant:
    """A player, with the hashes of the files that it had when the run began."""

    spec: PlayerSpec
    provenance: dict[str, str]
    # Why a seed does not fix its games, if it does not.
    chance: str = ""

    def headers(self, role: str = "") -> dict[str, str]:
        fields = {"PLAYER": str(self.spec)} | self.provenance
        if self.chance:
            fields["REPRODUCIBLE"] = f"no: {self.chance}"
        return {role + name: value for name, value in fields.items()}


def enter(spec: PlayerSpec) -> Entrant:
    """Try a player out, so that a fault shows, and compiling happens, before workers start."""
    with open_player(spec) as player:
        player.choose(Board())
        return Entrant(spec, player.provenance, _chance_in(spec))


@functools.cache
def _chance_in(spec: PlayerSpec) -> str:
    if not isinstance(spec, MimicSpec) and spec.seconds:
        return "a search limited by time depends on the machine"
    if not isinstance(spec, OutsideSpec):
        return ""
    for name, value in spec.options:
        if _FULL_STRENGTH.get(option_key(name), value) != value:
            return f"with {name}={value} the engine draws moves with its own dice"
    if _first_moves(spec) != _first_moves(spec):
        return "the engine played other moves when it was given the same positions again"
    return ""


def _first_moves(spec: OutsideSpec) -> list[str]:
    board = Board()
    with open_player(spec) as player:
        while board.ply < _PLIES_COMPARED and (move := player.choose(board).move):
            board.push(move)
    return board.moves
