"""Seeded draws that spread over as many players as they can."""

import heapq
import random
from collections import Counter
from collections.abc import Iterable, Sequence

from engine.rules.record import Record
from survey.domain.games.traits import fingerprint, named_players


def draw(
    players: Sequence[frozenset[str]], count: int, seed: int, per_player: int | None = None
) -> list[int]:
    """The indices of up to `count` games, given who played each.

    Games are taken in a shuffled order, those whose players have been drawn least coming first.
    Nobody appears more than `per_player` times, even if that leaves the draw short.
    """
    order = list(range(len(players)))
    random.Random(seed).shuffle(order)
    appearances: Counter[str] = Counter()
    queue = [(0, place, index) for place, index in enumerate(order)]
    drawn: list[int] = []
    while queue and len(drawn) < count:
        queued_at, place, index = heapq.heappop(queue)
        seen = [appearances[name] for name in players[index]]
        if per_player is not None and max(seen, default=0) >= per_player:
            continue
        if sum(seen) > queued_at:
            heapq.heappush(queue, (sum(seen), place, index))
            continue
        drawn.append(index)
        appearances.update(players[index])
    return drawn


def draw_records(
    records: Iterable[Record], count: int, seed: int, per_player: int | None = None
) -> list[Record]:
    """Up to `count` different games. The order in which the records come makes no difference."""
    by_fingerprint = {fingerprint(record): record for record in records}
    distinct = [by_fingerprint[key] for key in sorted(by_fingerprint)]
    players = [named_players(record.black.name, record.white.name) for record in distinct]
    return [distinct[index] for index in draw(players, count, seed, per_player)]
