"""What a GUI's `go` command asks for."""

import re
from dataclasses import dataclass

from engine.players.limit import Clock

_CLOCK_WORDS = ("btime", "wtime", "binc", "winc", "byoyomi", "movetime")
_NUMBER = re.compile(rf"\b(depth|nodes|{'|'.join(_CLOCK_WORDS)}) (-?[0-9]{{1,15}})\b")


@dataclass(frozen=True, slots=True)
class Go:
    depth: int | None = None
    nodes: int | None = None
    clock: Clock | None = None
    infinite: bool = False
    ponder: bool = False

    @property
    def seconds(self) -> float | None:
        return self.clock.search_seconds if self.clock else None


def parse_go(words: list[str], turn: int) -> Go:
    numbers = {name: max(int(value), 0) for name, value in _NUMBER.findall(" ".join(words))}
    return Go(
        depth=max(numbers["depth"], 1) if "depth" in numbers else None,
        nodes=max(numbers["nodes"], 1) if "nodes" in numbers else None,
        clock=_clock(numbers, "bw"[turn]),
        infinite="infinite" in words,
        ponder="ponder" in words,
    )


def _clock(numbers: dict[str, int], side: str) -> Clock | None:
    """None without a clock, which some GUIs write as a clock of zeros."""
    if not any(numbers.get(word) for word in _CLOCK_WORDS):
        return None
    left, increment, byoyomi, fixed = (
        numbers.get(word, 0) / 1000 for word in (f"{side}time", f"{side}inc", "byoyomi", "movetime")
    )
    # `btime` leaves this move's increment out, so the move may take both.
    return Clock(0, fixed) if fixed else Clock(left, increment + byoyomi)
