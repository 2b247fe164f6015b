"""What a seat's caller asks of one move."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Limit:
    """For our search alone. `depth` or `nodes` replace its own limits; `seconds` only cuts it."""

    depth: int | None = None
    nodes: int | None = None
    seconds: float | None = None


NO_LIMIT = Limit()
