"""The words of Gambit's text formats, and the opening that .efg and .nfg share."""

import re
from collections.abc import Sequence
from itertools import islice

from engine.theory.errors import GameError
from engine.theory.numerals import parse_number

# Commas only ever separate payoffs, so they count as space. A lone quote is one never closed.
_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*+"|[{}"]|[^\s{}",\x1a]+', re.DOTALL)
_ESCAPE = re.compile(r'\\(["\\])')


class Tokens:
    def __init__(self, text: str, name: str) -> None:
        self._text, self._name = text, name
        self._tokens = [*_TOKEN.findall(text), ""]
        self.position = 0

    @property
    def next(self) -> str:
        """The token at hand, or "" at the end."""
        return self._tokens[self.position]

    @property
    def at_label(self) -> bool:
        return self.next.startswith('"')

    def error(self, cause: str, position: int | None = None) -> GameError:
        index = min(self.position if position is None else position, len(self._tokens) - 2)
        token = next(islice(_TOKEN.finditer(self._text), max(index, 0), None), None)
        line = self._text.count("\n", 0, token.start() if token else 0) + 1
        return GameError(f"{self._name}, line {line}: {cause}")

    def unexpected(self, wanted: str) -> GameError:
        found = repr(self.next[:40]) if self.next else "the end of the file"
        return self.error(f"expected {wanted}, but found {found}")

    def accept(self, token: str) -> bool:
        found = self.next.upper() == token
        self.position += found
        return found

    def expect(self, token: str, purpose: str) -> None:
        if not self.accept(token):
            raise self.unexpected(f"{token} {purpose}")

    def label(self, what: str) -> str:
        token = self.next
        if token == '"':
            raise self.error("a quote opens here and is never closed")
        if not self.at_label:
            raise self.unexpected(f"{what} in quotes")
        self.position += 1
        return _ESCAPE.sub(r"\1", token[1:-1]) if "\\" in token else token[1:-1]

    def optional_label(self) -> str:
        return self.label("a name") if self.at_label else ""

    def labels(self, what: str) -> list[str]:
        self.expect("{", f"before {what}")
        labels = []
        while not self.accept("}"):
            labels.append(self.label(f"}} or one of {what}"))
        return labels

    def integer(self, what: str) -> int:
        token = self.next
        if not token.isdecimal() or len(token) > 30:
            raise self.unexpected(what)
        self.position += 1
        return int(token)

    def number(self, what: str) -> float:
        if (value := parse_number(self.next)) is None:
            raise self.unexpected(what)
        self.position += 1
        return value

    def payoffs(self) -> tuple[float, float]:
        """Both players' payoffs, and the brace that closes them."""
        pair = self.number("the first player's payoff"), self.number("the second player's payoff")
        self.expect("}", "after two payoffs")
        return pair

    def prologue(self, kind: str, version: str) -> tuple[str, ...]:
        """Read as far as the players' names, and give those."""
        self.expect(kind, "at the start")
        self.expect(version, f"as the version of {kind}")
        if not (self.accept("R") or self.accept("D")):
            raise self.unexpected("R after the version")
        self.label("the title")
        names = self.labels("the players' names")
        if len(names) != 2:
            cause = f"only two-player games can be solved, and this one has {len(names)}"
            raise self.error(cause, self.position - 1)
        return tuple(name or f"Player {number}" for number, name in enumerate(names, start=1))

    def require_constant_sum(self, outcomes: Sequence[tuple[float, float, int]]) -> None:
        """Each outcome is both payoffs, and the position at which the file gives them."""
        first, second, _ = outcomes[0]
        total, size = first + second, abs(first) + abs(second)
        for first, second, position in outcomes:
            if abs(first + second - total) > 1e-12 * (size + abs(first) + abs(second)):
                raise self.error(
                    f"the game is not constant-sum: the payoffs add up to {first + second:.12g} "
                    f"here, but to {total:.12g} at the first outcome",
                    position,
                )
