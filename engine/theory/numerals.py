"""Numbers and labels, from and to text."""

import re
from collections import Counter
from collections.abc import Sequence
from fractions import Fraction

from engine.theory.limits import MAX_MAGNITUDE

_DECIMAL = r"(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
_NUMBER = re.compile(rf"([-+]?{_DECIMAL})(?:/({_DECIMAL}))?")
# Files round their probabilities, as in 0.333333 three times.
SUM_TOLERANCE = 2e-4


def parse_number(text: str) -> float | None:
    """An integer, a decimal or a fraction. None for anything else, and for absurd sizes."""
    match = _NUMBER.fullmatch(text.replace("−", "-"))
    if not match or not (denominator := float(match[2] or 1)):
        return None
    value = float(match[1]) / denominator
    return value if abs(value) <= MAX_MAGNITUDE else None


def distribution(probabilities: Sequence[float]) -> tuple[float, ...]:
    """The probabilities, made to add up to 1 exactly. Raises `ValueError` if they are far off."""
    if any(probability < 0 for probability in probabilities):
        raise ValueError("a probability is negative")
    total = sum(probabilities)
    if not abs(total - 1) <= SUM_TOLERANCE:
        raise ValueError(f"the probabilities add up to {total:.6g}, not 1")
    return tuple(probability / total for probability in probabilities)


def as_fraction(value: float) -> str:
    """A simple fraction if `value` is one, and otherwise a decimal."""
    fraction = Fraction(value).limit_denominator(100_000)
    return str(fraction) if abs(fraction - value) <= 1e-13 * abs(value) else f"{value:.12g}"


def unique_labels(names: Sequence[str], numbers: Sequence[int] = ()) -> tuple[str, ...]:
    """The names, with its number added to each that is empty or repeated."""
    counts = Counter(names)
    labels = []
    for name, number in zip(names, numbers or range(1, len(names) + 1), strict=True):
        label = name
        if not name or counts[name] > 1:
            while label in counts:
                label += f"#{number}"
        labels.append(label)
    return tuple(labels)
