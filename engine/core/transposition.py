"""The transposition table. A new entry always replaces the old one."""

from engine.core.jit import inlined
from engine.core.position import Position
from engine.core.searchstate import KNOWN_WIN, TABLE_SIZE, Search

MISSING = 0
LOWER_BOUND, UPPER_BOUND = 1, 2
EXACT = LOWER_BOUND | UPPER_BOUND


@inlined
def probe(position: Position, search: Search) -> int:
    index = position.key & (TABLE_SIZE - 1)
    found = search.table[index, 0] == position.key ^ search.generation
    return search.table[index, 1] if found else MISSING


@inlined
def store(
    position: Position, search: Search, ply: int, depth: int, score: int, bound: int, move: int
) -> None:
    index = position.key & (TABLE_SIZE - 1)
    search.table[index, 0] = position.key ^ search.generation
    search.table[index, 1] = _shift_mate(score, ply) << 32 | depth << 24 | bound << 16 | move


@inlined
def entry_move(entry: int) -> int:
    return entry & 0xFFFF


@inlined
def entry_score(entry: int, ply: int) -> int:
    return _shift_mate(entry >> 32, -ply)


@inlined
def entry_decides(entry: int, ply: int, depth: int, beta: int) -> bool:
    """Whether an entry already tells which side of beta the score lies on."""
    needed = LOWER_BOUND if entry_score(entry, ply) >= beta else UPPER_BOUND
    return entry >> 24 & 0xFF >= depth and entry >> 16 & needed != 0


@inlined
def _shift_mate(score: int, plies: int) -> int:
    """The table counts a mate from its own position, and the search from the root."""
    if abs(score) < KNOWN_WIN:
        return score
    return score + plies if score > 0 else score - plies
