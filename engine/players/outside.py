"""Any USI engine as a player."""

import functools
import hashlib
import os
import re
from pathlib import Path

from engine.core.board import Board
from engine.core.searcher import SearchResult
from engine.core.searchstate import MATE
from engine.players.limit import NO_LIMIT, Limit
from engine.players.options import option_key, read_options
from engine.players.process import EngineProcess, find_program
from engine.players.seeds import whole_depth
from engine.players.spec import OutsideSpec
from engine.rules.record import START_SFEN

# Set where the engine has them: we supply the book, and run a game on every core.
DEFAULT_OPTIONS = {"USI_OwnBook": "false", "USI_Ponder": "false", "Threads": "1"}
# YaneuraOu would take 1,024 MB on every core.
MOST_DEFAULT_HASH = 64
HASH_OPTIONS = ("USI_Hash", "Hash")
# The protocol lets a GUI set these whether or not the engine lists them.
UNLISTED_OPTIONS = ("USI_Hash", "USI_Ponder")


class OutsidePlayer:
    def __init__(self, spec: OutsideSpec, seed: int) -> None:
        self._spec = spec
        self._seed = seed
        self._engine = EngineProcess(find_program(spec.path), spec.arguments, spec.folder)
        try:
            self.greeting = self._engine.ask("usi", "usiok", spec.timeout)
            self._offered = read_options(self.greeting)
            self.provenance = self._prepare()
        except BaseException:
            self.close()
            raise

    def choose(self, board: Board, limit: Limit = NO_LIMIT) -> SearchResult:
        start = "startpos" if board.start_sfen == START_SFEN else f"sfen {board.start_sfen}"
        moves = " ".join(["", "moves", *board.moves]) if board.moves else ""
        self._engine.send(f"position {start}{moves}")
        seconds = limit.cut(self._spec.seconds)
        patience = self._spec.timeout + (seconds or 0)
        *infos, last = self._engine.ask(self._go(board, seconds), "bestmove", patience)
        move = last.split()[1] if " " in last else ""
        if move == "resign" or (move == "win" and board.can_declare()):
            return _result(None, infos)
        if move not in board.legal_moves():
            raise self._engine.error(f"played the illegal move {move!r} in {board.sfen()}")
        return _result(move, infos)

    def close(self) -> None:
        self._engine.close()

    def _prepare(self) -> dict[str, str]:
        engine, options = self._engine, self._options()
        for name, value in options.items():
            engine.send(f"setoption name {name} value {value}")
        engine.ask("isready", "readyok", self._spec.timeout)
        engine.send("usinewgame")
        named = (line for line in self.greeting if line.startswith("id name "))
        # The program may be only an interpreter, and the engine one of its arguments.
        scripts = (engine.folder / argument for argument in self._spec.arguments)
        provenance = {
            "ENGINE": next(named, engine.program.name).removeprefix("id name "),
            "ENGINE_SHA256": _file_hash(engine.program),
            "ENGINE_SCRIPT_SHA256": ",".join(map(_file_hash, filter(os.path.isfile, scripts))),
            "ENGINE_OPTIONS": ",".join(map("=".join, options.items())),
        }
        return {name: value for name, value in provenance.items() if value}

    def _options(self) -> dict[str, str]:
        """What to set, under the engine's own spelling."""
        options = {}
        for name, value in DEFAULT_OPTIONS.items():
            if option := self._offered.get(option_key(name)):
                options[option.name] = value
        for option in filter(None, (self._offered.get(option_key(name)) for name in HASH_OPTIONS)):
            large = option.default.isdecimal() and int(option.default) > MOST_DEFAULT_HASH
            if large and not option.wants_instead_of(str(MOST_DEFAULT_HASH)):
                options[option.name] = str(MOST_DEFAULT_HASH)
        for name, value in self._spec.options:
            option = self._offered.get(option_key(name))
            if not option and name not in UNLISTED_OPTIONS:
                names = ", ".join(each.name for each in self._offered.values())
                raise self._engine.error(f"has no option {name!r}; it has {names or 'none'}")
            if option and (wanted := option.wants_instead_of(value)):
                raise self._engine.error(f"wants {wanted} for {option.name!r}, not {value!r}")
            options[option.name if option else name] = value
        return options

    def _go(self, board: Board, seconds: float | None) -> str:
        spec, words = self._spec, ["go"]
        if spec.depth:
            words.append(f"depth {whole_depth(spec.depth, self._seed, board.sfen())}")
        if spec.nodes:
            words.append(f"nodes {spec.nodes}")
        if seconds:
            # YaneuraOu and its offspring take this delay, 1.12 s, off byoyomi. Only byoyomi is
            # in the protocol, so the others get that.
            delays = option_key("NetworkDelay2") in self._offered
            words.append("movetime" if delays else "btime 0 wtime 0 byoyomi")
            words.append(str(round(seconds * 1000)))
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


def _file_hash(path: Path) -> str:
    return _hash_as_of(path, path.stat().st_mtime_ns)


@functools.cache
def _hash_as_of(path: Path, _modified: int) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
