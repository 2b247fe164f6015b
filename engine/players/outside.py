"""Any USI engine as a player."""

import functools
import hashlib
import re
from pathlib import Path

from engine.core.board import Board
from engine.core.searcher import SearchResult
from engine.core.searchstate import MATE
from engine.players.process import EngineProcess, find_program
from engine.players.seeds import whole_depth
from engine.players.spec import OutsideSpec
from engine.rules.record import START_SFEN

# Set where the engine has them: we supply the book, and run a game on every core.
DEFAULT_OPTIONS = {"USI_OwnBook": "false", "USI_Ponder": "false", "Threads": "1"}
# The protocol lets a GUI set these whether or not the engine lists them.
UNLISTED_OPTIONS = ("USI_Hash", "USI_Ponder")

_OPTION = re.compile(r"option name (?P<name>.+?) type (?P<type>\w+)")
_BOUNDS = re.compile(r" min (-?\d+) max (-?\d+)")


class OutsidePlayer:
    def __init__(self, spec: OutsideSpec, seed: int) -> None:
        self._spec = spec
        self._seed = seed
        self._engine = EngineProcess(find_program(spec.path))
        try:
            self.provenance = self._greet()
        except BaseException:
            self.close()
            raise

    def choose(self, board: Board) -> SearchResult:
        start = "startpos" if board.start_sfen == START_SFEN else f"sfen {board.start_sfen}"
        moves = " ".join(["", "moves", *board.moves]) if board.moves else ""
        self._engine.send(f"position {start}{moves}")
        patience = self._spec.timeout + (self._spec.seconds or 0)
        *infos, last = self._engine.ask(self._go(board), "bestmove", patience)
        move = last.split()[1] if " " in last else ""
        if move == "resign" or (move == "win" and board.can_declare()):
            return _result(None, infos)
        if move not in board.legal_moves():
            raise self._engine.error(f"played the illegal move {move!r} in {board.sfen()}")
        return _result(move, infos)

    def close(self) -> None:
        self._engine.close()

    def _greet(self) -> dict[str, str]:
        engine = self._engine
        greeting = engine.ask("usi", "usiok", self._spec.timeout)
        offered = {match["name"]: match for line in greeting if (match := _OPTION.match(line))}
        options = {name: value for name, value in DEFAULT_OPTIONS.items() if name in offered}
        for name, value in self._spec.options:
            if name in offered:
                self._check_value(offered[name], value)
            elif name not in UNLISTED_OPTIONS:
                raise engine.error(f"has no option {name!r}; it has {', '.join(offered) or 'none'}")
            options[name] = value
        for name, value in options.items():
            engine.send(f"setoption name {name} value {value}")
        engine.ask("isready", "readyok", self._spec.timeout)
        engine.send("usinewgame")
        names = (line.removeprefix("id name ") for line in greeting if line.startswith("id name "))
        provenance = {
            "ENGINE": next(names, engine.program.name),
            "ENGINE_SHA256": _file_hash(engine.program, engine.program.stat().st_mtime_ns),
        }
        if options:
            provenance["ENGINE_OPTIONS"] = ",".join(map("=".join, options.items()))
        return provenance

    def _check_value(self, option: re.Match[str], value: str) -> None:
        """Engines ignore a bad value in silence, and would then play at another strength."""
        if option["type"] == "check" and value not in ("true", "false"):
            wanted = "true or false"
        elif option["type"] == "spin" and (bounds := _BOUNDS.search(option.string)):
            low, high = map(int, bounds.groups())
            if re.fullmatch(r"-?[0-9]+", value) and low <= int(value) <= high:
                return
            wanted = f"a whole number from {low} to {high}"
        else:
            return
        raise self._engine.error(f"wants {wanted} for {option['name']!r}, not {value!r}")

    def _go(self, board: Board) -> str:
        spec, words = self._spec, ["go"]
        if spec.depth:
            words.append(f"depth {whole_depth(spec.depth, self._seed, board.sfen())}")
        if spec.nodes:
            words.append(f"nodes {spec.nodes}")
        if spec.seconds:
            words.append(f"btime 0 wtime 0 byoyomi {round(spec.seconds * 1000)}")
        return " ".join(words)


def _result(move: str | None, infos: list[str]) -> SearchResult:
    """The move, with the last figures that the engine gave for its main line."""
    figures = {"depth": 0, "nodes": 0, "cp": 0}
    for line in infos:
        if line.startswith("info string") or re.search(r" multipv (?!1\b)", line):
            continue
        for name, value in re.findall(r"\b(depth|nodes|cp|mate) ([-+]?\d+)", line):
            if name == "mate":
                figures["cp"] = (-MATE if value.startswith("-") else MATE) - int(value)
            else:
                figures[name] = int(value)
    return SearchResult(
        move, figures["cp"], figures["depth"], figures["nodes"], (move,) if move else ()
    )


@functools.cache
def _file_hash(path: Path, _modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
