"""What a GUI's `go` command asks for."""

import re
from dataclasses import dataclass

# A move may take this share of the time left.
SHARE_OF_CLOCK = 1 / 30
# Kept back for the first ply, which always finishes, and for the way to the GUI.
MARGIN_SECONDS = 0.1
SHORTEST_SECONDS = 0.001

_CLOCK_WORDS = ("btime", "wtime", "binc", "winc", "byoyomi", "movetime")
_NUMBER = re.compile(rf"\b(depth|nodes|{'|'.join(_CLOCK_WORDS)}) (-?[0-9]{{1,15}})\b")


@dataclass(frozen=True, slots=True)
class Go:
    depth: int | None = None
    nodes: int | None = None
    seconds: float | None = None
    infinite: bool = False
    ponder: bool = False


def parse_go(words: list[str], turn: int) -> Go:
    numbers = {name: max(int(value), 0) for name, value in _NUMBER.findall(" ".join(words))}
    return Go(
        depth=max(numbers["depth"], 1) if "depth" in numbers else None,
        nodes=max(numbers["nodes"], 1) if "nodes" in numbers else None,
        seconds=_allowance(numbers, "bw"[turn]),
        infinite="infinite" in words,
        ponder="ponder" in words,
    )


def _allowance(numbers: dict[str, int], side: str) -> float | None:
    """None without a clock, which some GUIs write as a clock of zeros."""
    if not any(numbers.get(word) for word in _CLOCK_WORDS):
        return None
    left, increment, byoyomi, fixed = (
        numbers.get(word, 0) / 1000 for word in (f"{side}time", f"{side}inc", "byoyomi", "movetime")
    )
    # GUIs differ on whether the increment comes before the move, so it is never relied on.
    hard_limit = fixed or left + byoyomi
    wanted = fixed or left * SHARE_OF_CLOCK + increment + byoyomi
    return max(min(wanted, hard_limit - min(MARGIN_SECONDS, hard_limit / 4)), SHORTEST_SECONDS)
