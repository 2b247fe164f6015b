"""The one rule for who is a program. Its patterns are in programs.toml."""

import re
import tomllib
import unicodedata
from collections.abc import Mapping
from functools import lru_cache
from pathlib import Path

_SIGNS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))


def looks_like_program(name: str, rating: int | None) -> bool:
    return _matches("names", name) or (rating or 0) >= _SIGNS["rating"]


def is_between_programs(headers: Mapping[str, str]) -> bool:
    place = f"{headers.get('EVENT', '')} {headers.get('SITE', '')}"
    return is_generated(headers) or _matches("events", place)


def is_generated(headers: Mapping[str, str]) -> bool:
    """Whether our own engine played the game, even if it has been through a file since."""
    return "SEED" in headers and "GAME" in headers and any(k.endswith("PLAYER") for k in headers)


@lru_cache(maxsize=2**12)
def _matches(table: str, text: str) -> bool:
    text = unicodedata.normalize("NFKC", text).strip()
    return any(re.search(pattern, text) for pattern in _SIGNS[table].values())
