"""The one version check for every file format: older is upgraded, newer is refused."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

from engine.errors import EngineError

Document = dict[str, Any]


class VersionError(EngineError):
    """A file is of another format, or of a version that this release does not know."""


@dataclass(frozen=True)
class FileFormat:
    name: str
    version: int
    # What takes a document of each version to the next. None is needed if it reads as it is.
    upgrades: Mapping[int, Callable[[Document], Document]] = field(default_factory=dict)

    @property
    def stamp(self) -> Document:
        return {"format": self.name, "version": self.version}

    def check(self, found: object, source: str = "") -> int:
        """The version that a file states, if this release can read it."""
        if type(found) is int and 1 <= found <= self.version:
            return found
        advice = "upgrade shogi-turing" if type(found) is int and found > 1 else "it is damaged"
        raise VersionError(
            f"{source}{source and ': '}version {found!r:.20} of the {self.name} format, "
            f"but this release reads up to version {self.version}; {advice}"
        )

    def upgrade(self, document: object, source: str) -> Document:
        """A stamped document, as today's version would have it."""
        if not isinstance(document, dict) or document.get("format") != self.name:
            raise VersionError(f'{source}: not a file with "format": "{self.name}"')
        for version in range(self.check(document.get("version"), source), self.version):
            document = self.upgrades.get(version, dict)(document)
        return document | self.stamp
