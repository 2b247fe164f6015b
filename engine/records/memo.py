"""A cache for functions that run once for every move of a corpus."""

from collections.abc import Callable
from typing import TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")

# Real games have about 15,000 different moves.
_MOST_ENTRIES = 2**16


class _Memo(dict[Key, Value]):
    def __init__(self, function: Callable[[Key], Value]) -> None:
        self._function = function

    def __missing__(self, key: Key) -> Value:
        if len(self) >= _MOST_ENTRIES:
            self.clear()
        value = self[key] = self._function(key)
        return value


def memoised(function: Callable[[Key], Value]) -> Callable[[Key], Value]:
    """Like `lru_cache`, but a hit is a bare dictionary look-up, with no order to keep up."""
    return _Memo(function).__getitem__
