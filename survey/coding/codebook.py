"""The categories that the suggester knows, with which every study's codebook starts."""

import tomllib
from importlib.resources import files
from typing import Any

DEFAULT_CODEBOOK: dict[str, dict[str, Any]] = tomllib.loads(
    (files("survey.coding") / "data" / "codebook.toml").read_text("utf-8")
)
REASON_CATEGORIES = tuple(
    key for key, entry in DEFAULT_CODEBOOK.items() if entry.get("scope") != "answers"
)
