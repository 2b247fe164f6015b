"""The options that an outside engine offers in its greeting."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

_OPTION = re.compile(r"option name (?P<name>.+?) type (?P<kind>\w+)(?P<rest>.*)")
_DEFAULT = re.compile(r" default (.*?)(?= (?:min|max|var) |$)")
_BOUNDS = re.compile(r" min (-?\d+) max (-?\d+)")


@dataclass(frozen=True, slots=True)
class Option:
    name: str
    # check, spin, combo, button, string or filename.
    kind: str
    default: str = ""
    bounds: tuple[int, int] | None = None
    choices: tuple[str, ...] = ()

    def wants_instead_of(self, value: str) -> str | None:
        """Engines ignore a bad value in silence, and would then play at another strength."""
        if self.kind == "check" and value not in ("true", "false"):
            return "true or false"
        if self.kind == "combo" and self.choices and value not in self.choices:
            return f"one of {', '.join(self.choices)}"
        if self.kind == "spin" and self.bounds:
            low, high = self.bounds
            if not (re.fullmatch(r"-?[0-9]+", value) and low <= int(value) <= high):
                return f"a whole number from {low} to {high}"
        return None


def option_key(name: str) -> str:
    """Versions of one engine differ in spelling, as in `Skill Level` and `Skill_Level`."""
    return name.replace(" ", "_").casefold()


def read_options(greeting: Iterable[str]) -> dict[str, Option]:
    """By `option_key`."""
    options = {}
    for found in filter(None, map(_OPTION.fullmatch, greeting)):
        default, bounds = _DEFAULT.search(found["rest"]), _BOUNDS.search(found["rest"])
        options[option_key(found["name"])] = Option(
            found["name"],
            found["kind"],
            default[1] if default else "",
            (int(bounds[1]), int(bounds[2])) if bounds else None,
            tuple(found["rest"].split(" var ")[1:]),
        )
    return options
