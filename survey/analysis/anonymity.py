"""How raters appear in print: by a letter, and with their strength in bands."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from string import ascii_uppercase

PROFESSIONAL = "professional"
CLUB24 = "club24"
# Its answer, in the rater's own words, could name them. It is never published.
STRENGTH_QUESTION = "strength"
RATING_BAND = 300
DAN_BAND = 3


class Lettering:
    """Hands out the paper's names: a, b, … to professionals and A, B, … to amateurs.

    Further groups get A2, B2, …, then A3, B3, ….
    """

    def __init__(self, groups: Iterable[str]) -> None:
        others = [group for group in groups if group != PROFESSIONAL]
        self._suffixes = {group: str(n) if n > 1 else "" for n, group in enumerate(others, 1)}
        self._given: Counter[str] = Counter()

    def next(self, group: str) -> str:
        self._given[group] += 1
        number, letters = self._given[group], ""
        while number:
            number, digit = divmod(number - 1, len(ascii_uppercase))
            letters = ascii_uppercase[digit] + letters
        return letters.lower() if group == PROFESSIONAL else letters + self._suffixes[group]


@dataclass(frozen=True, slots=True)
class Band:
    label: str
    low: int
    high: int

    @property
    def middle(self) -> float:
        return (self.low + self.high) / 2


def strength_band(scale: str, strength: int) -> Band:
    """`strength` is a rating on Club 24, and otherwise a rank: 1 for 1 dan, 0 for 1 kyu."""
    if scale == CLUB24:
        low = strength // RATING_BAND * RATING_BAND
        high = low + RATING_BAND - 1
        return Band(f"R{low}-{high}", low, high)
    low = (strength - 1) // DAN_BAND * DAN_BAND + 1
    high = low + DAN_BAND - 1
    label = f"{low}-{high} dan" if low > 0 else f"{1 - high}-{1 - low} kyu"
    return Band(label, low, high)
