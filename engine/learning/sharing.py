"""How the table of pairs is built from fewer, shared parameters.

A pair's weight is a sum of terms, from the particular (these pieces on these squares) to the
general (these pieces at this offset, anywhere), so a rare pair borrows from common ones. Every term
is the same when the board is mirrored, and changes sign when the colours are swapped.
"""

from functools import cache

import numpy as np
from scipy import sparse

from engine.core.features import BOARD_FEATURES, FEATURES, FEATURES_PER_COLOUR, HAND_FEATURE
from engine.core.pieces import BLACK, IN_A_SET, KING, PAWN

_ALL = np.arange(FEATURES)
_COLOUR, _PLACE = np.divmod(_ALL, FEATURES_PER_COLOUR)
_ON_BOARD = _PLACE < BOARD_FEATURES
_FILE, _RANK = np.divmod(_PLACE % 81, 9)
_MIRRORED = np.where(_ON_BOARD, _ALL + 9 * (8 - 2 * _FILE), _ALL)
_SWAPPED = (
    np.where(_ON_BOARD, _ALL + 80 - 2 * (_PLACE % 81), _ALL) + FEATURES_PER_COLOUR
) % FEATURES
_NO_TERM = -1


def _piece_types() -> np.ndarray:
    """Each feature without its place: the first feature of the same piece, on board or in hand."""
    first = np.where(_ON_BOARD, _PLACE - _PLACE % 81, _PLACE)
    for kind in range(PAWN, KING):
        held = HAND_FEATURE[BLACK, kind, : IN_A_SET[kind]]
        first[np.isin(_PLACE, held)] = held[0]
    return first + _COLOUR * FEATURES_PER_COLOUR


_TYPE = _piece_types()


def _exact(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first * FEATURES + second


def _by_types(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """On the board, the two types at their offset. In hand, the type however many are held."""
    offset = (_FILE[second] - _FILE[first] + 8) * 17 + _RANK[second] - _RANK[first] + 8
    both = _ON_BOARD[first] & _ON_BOARD[second]
    loose = np.where(_ON_BOARD, _ALL, _TYPE)
    on_board = (_exact(_TYPE[first], _TYPE[second]) + FEATURES**2) * 17**2 + offset
    return np.where(both, on_board, _exact(loose[first], loose[second]))


def _by_types_and_rank(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    both = _ON_BOARD[first] & _ON_BOARD[second]
    return np.where(both, _by_types(first, second) * 9 + _RANK[first], _NO_TERM)


class Sharing:
    """A linear map from parameters to the table, and its transpose for gradients."""

    def __init__(self) -> None:
        self._upper = ~np.tri(FEATURES, k=-1, dtype=bool)
        first, second = np.nonzero(self._upper)
        images = [
            (sign, image[a], image[b])
            for sign, colours in ((1, _ALL), (-1, _SWAPPED))
            for image in (colours, _MIRRORED[colours])
            for a, b in ((first, second), (second, first))
        ]
        blocks = []
        for term in (_exact, _by_types, _by_types_and_rank):
            kept, negated = (
                np.minimum.reduce([term(a, b) for sign, a, b in images if sign == wanted])
                for wanted in (1, -1)
            )
            # A term that is its own negation can only be 0.
            (rows,) = np.nonzero(kept != negated)
            _, columns = np.unique(np.minimum(kept, negated)[rows], return_inverse=True)
            signs = np.sign(negated - kept)[rows].astype(np.float32)
            blocks.append(
                sparse.csr_array((signs, (rows, columns)), (len(first), columns.max() + 1))
            )
        self._matrix = sparse.hstack(blocks, format="csr")
        self.size: int = self._matrix.shape[1]

    def table(self, parameters: np.ndarray) -> np.ndarray:
        limit = np.iinfo(np.int16).max
        weights = np.rint(self._matrix @ parameters).clip(-limit, limit).astype(np.int16)
        table = np.empty((FEATURES, FEATURES), np.int16)
        table[self._upper] = table.T[self._upper] = weights
        return table

    def gradient(self, pairs: np.ndarray) -> np.ndarray:
        folded = pairs + pairs.T
        np.fill_diagonal(folded, pairs.diagonal())
        return folded[self._upper].astype(np.float32) @ self._matrix


@cache
def sharing() -> Sharing:
    return Sharing()
