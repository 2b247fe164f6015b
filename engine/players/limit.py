"""What a seat's caller asks of one move."""

import re
import unicodedata
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from engine.errors import EngineError

if TYPE_CHECKING:
    from engine.core.searcher import SearchResult

# A search may take this share of the main time left.
SHARE_OF_CLOCK = 1 / 30
# Kept back for the first ply, which always finishes, and for the way to the referee.
MARGIN_SECONDS = 0.1
SHORTEST_SECONDS = 0.001

_CLOCK = re.compile(r"\s*(\d{1,5})\s*(?:\+\s*(\d{1,5})\s*)?")


@dataclass(frozen=True, slots=True)
class Clock:
    """One side's time, in seconds. A Fischer increment counts as byoyomi."""

    main: float
    byoyomi: float = 0
    # What the side's earlier moves took, oldest first. `main` is what they have left.
    spent: tuple[float, ...] = ()

    def after(self, times: Sequence[float]) -> "Clock":
        return Clock(max(self.main - sum(times), 0), self.byoyomi, (*self.spent, *times))

    @property
    def most_seconds(self) -> float:
        """The longest that a move can safely take."""
        total = self.main + self.byoyomi
        return max(total - min(MARGIN_SECONDS, total / 4), SHORTEST_SECONDS)

    @property
    def search_seconds(self) -> float:
        wanted = self.main * SHARE_OF_CLOCK + self.byoyomi
        return max(min(wanted, self.most_seconds), SHORTEST_SECONDS)


def parse_clock(text: str) -> Clock:
    found = _CLOCK.fullmatch(unicodedata.normalize("NFKC", text))
    if not found or not any(seconds := [int(part or 0) for part in found.groups()]):
        raise EngineError(f"clock {text!r}: write MAIN+BYOYOMI in seconds, as in 600+30 or 180+0")
    main, byoyomi = seconds
    return Clock(main, byoyomi)


@dataclass(frozen=True, slots=True)
class Limit:
    # Either of these replaces our search's own limits.
    depth: int | None = None
    nodes: int | None = None
    # Can only cut a search short.
    seconds: float | None = None
    # With a clock, the reply says how long a person would have taken.
    clock: Clock | None = None
    # Nobody is waiting, so the clock must not cut the search: a seed has to give one game.
    simulated: bool = False
    on_iteration: "Callable[[SearchResult], None] | None" = None

    def cut(self, own_seconds: float | None) -> float | None:
        """How long a player with that limit of its own may search."""
        running = self.clock.search_seconds if self.clock and not self.simulated else None
        return min(filter(None, (own_seconds, self.seconds, running)), default=None)


NO_LIMIT = Limit()
