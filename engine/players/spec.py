"""The PLAYER notation, such as `standard:depth=6,noise=1000`, and the values it stands for."""

import dataclasses
import re
import unicodedata
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import unquote

from engine.errors import EngineError
from engine.mimic.names import DEFAULT_MODEL, SHIPPED_MODELS
from engine.weights import SHIPPED

# The paper's three conditions. `calibrate` set the first two to the strength of the third.
VARIANTS = {
    "proposed": "r1300:depth=2.98",
    "noise": "standard:depth=6,noise=871",
    "depth-only": "standard:depth=3",
}
BASES = (*VARIANTS, "mimic", "usi", *SHIPPED)
LIMITS = ("depth", "nodes", "seconds")
OPTION_PREFIX = "option."
MAX_DEPTH = 32

# A separator counts only before `name=`, so that paths may hold colons and commas.
_NAME = r"\s*(?:\w+|option\.[^=,]+?)\s*="
_START_OF_SETTINGS = re.compile(f":(?={_NAME})")
_NEXT_SETTING = re.compile(f",(?={_NAME})")


class PlayerError(EngineError):
    """A PLAYER that cannot be understood or started."""


@dataclass(frozen=True, slots=True)
class Range:
    """The values that a numeric setting may take."""

    low: float
    high: float
    whole: bool = False


RANGES = {
    "depth": Range(1, MAX_DEPTH),
    "noise": Range(0, 5000, whole=True),
    "nodes": Range(1, 10**12, whole=True),
    "seconds": Range(0.001, 3600),
    "timeout": Range(0.1, 86400),
    "rating": Range(700, 2100, whole=True),
    "temperature": Range(0, 10),
}


@dataclass(frozen=True, slots=True)
class SearchSpec:
    """Our search with some weights. It stops at whichever limit comes first."""

    weights: str
    depth: float | None = None
    nodes: int | None = None
    seconds: float | None = None
    noise: int = 0

    def __str__(self) -> str:
        return _written(self.weights, self)


@dataclass(frozen=True, slots=True)
class MimicSpec:
    """The model of a person of some rating."""

    rating: int = 1300
    temperature: float = 1.0
    # A shipped model's name, or a file.
    model: str = DEFAULT_MODEL

    def __str__(self) -> str:
        # Defaults too, since the default model changes between releases.
        temperature = written_number(self.temperature)
        return f"mimic:rating={self.rating},temperature={temperature},model={self.model}"


@dataclass(frozen=True, slots=True)
class OutsideSpec:
    """A USI engine. `timeout` is how long it may take over one reply before it counts as hung."""

    path: str = ""
    # Separated by spaces. A space, comma or % inside one is written as in a URL.
    args: str = ""
    # Where it runs; by default, where the program is.
    folder: str = ""
    depth: float | None = None
    nodes: int | None = None
    seconds: float | None = None
    timeout: float = 60
    options: tuple[tuple[str, str], ...] = ()

    @property
    def command(self) -> tuple[str, str, str]:
        return self.path, self.args, self.folder

    @property
    def arguments(self) -> list[str]:
        return [unquote(argument) for argument in self.args.split()]

    def __str__(self) -> str:
        options = "".join(f",{OPTION_PREFIX}{name}={value}" for name, value in self.options)
        return _written("usi", self) + options


PlayerSpec = SearchSpec | MimicSpec | OutsideSpec


def parse_player(text: str) -> PlayerSpec:
    """Read a PLAYER. Settings after a variant's name replace the variant's own."""
    try:
        base, settings = split_player(text)
        spec = _base_player(base)
        for name, value in settings.items():
            spec = with_setting(spec, name, value)
        return _completed(spec)
    except PlayerError as error:
        raise PlayerError(f"player {text!r}: {error}") from None


def split_player(text: str) -> tuple[str, dict[str, str]]:
    """A PLAYER's base, and its settings as they are written."""
    base, *rest = _START_OF_SETTINGS.split(text.strip(), maxsplit=1)
    settings = {}
    for setting in _NEXT_SETTING.split(rest[0]) if rest else ():
        name, _, value = (part.strip() for part in setting.partition("="))
        if name in settings:
            raise PlayerError(f"{name} is given twice")
        settings[name] = value
    return base.strip(), settings


def with_setting(spec: PlayerSpec, name: str, value: str | float) -> PlayerSpec:
    """The same player with one setting changed."""
    text = value if isinstance(value, str) else written_number(value)
    if not text.isprintable():
        raise PlayerError(f"{name} holds a control character")
    if isinstance(spec, OutsideSpec) and name.startswith(OPTION_PREFIX):
        options = dict(spec.options) | {name.removeprefix(OPTION_PREFIX): text}
        return dataclasses.replace(spec, options=tuple(options.items()))
    if name not in (known := _setting_names(spec)):
        known += [f"{OPTION_PREFIX}NAME"] if isinstance(spec, OutsideSpec) else []
        raise PlayerError(f"no setting {name!r}; this player has {', '.join(known)}")
    if name == "model" and text not in SHIPPED_MODELS:
        if not _is_file(text):
            raise PlayerError(f"{text!r} is neither a model file nor {' or '.join(SHIPPED_MODELS)}")
        text = _absolute(text)
    change: dict = {name: _read_number(name, text) if name in RANGES else text}
    return dataclasses.replace(spec, **change)


def short_name(spec: PlayerSpec) -> str:
    """The variant's name if the player is one, or else its settings."""
    return next((name for name in VARIANTS if parse_player(name) == spec), str(spec))


def _base_player(base: str) -> PlayerSpec:
    if base in VARIANTS:
        return parse_player(VARIANTS[base])
    if base == "mimic":
        return MimicSpec()
    if base == "usi":
        return OutsideSpec()
    if base in SHIPPED:
        return SearchSpec(base)
    if _is_file(base):
        return SearchSpec(_absolute(base))
    raise PlayerError(
        f"{base!r} is neither a weights file nor one of {', '.join(BASES)}; "
        "settings are written as in standard:depth=6,noise=1000"
    )


def _absolute(file: str) -> str:
    """So that workers elsewhere look in the same place."""
    return str(Path(file).expanduser().absolute())


def _is_file(text: str) -> bool:
    try:
        return Path(text).expanduser().is_file()
    except (OSError, RuntimeError):
        return False


def _completed(spec: PlayerSpec) -> PlayerSpec:
    if isinstance(spec, MimicSpec):
        return spec
    unlimited = spec.depth is None and spec.nodes is None and spec.seconds is None
    if isinstance(spec, SearchSpec):
        return dataclasses.replace(spec, depth=3) if unlimited else spec
    if not spec.path:
        raise PlayerError("name the engine, as in usi:path=fairy-stockfish,depth=3")
    if unlimited:
        raise PlayerError("an outside engine needs a limit: depth=, nodes= or seconds=")
    return spec


def _setting_names(spec: PlayerSpec) -> list[str]:
    fields = dataclasses.fields(spec)
    return [field.name for field in fields if field.name not in ("weights", "options")]


def _read_number(name: str, text: str) -> float:
    allowed = RANGES[name]
    try:
        value = float(unicodedata.normalize("NFKC", text))
        if allowed.low <= value <= allowed.high and (value.is_integer() or not allowed.whole):
            return int(value) if value.is_integer() else value
    except ValueError:
        pass
    kind = "a whole number" if allowed.whole else "a number"
    low, high = written_number(allowed.low), written_number(allowed.high)
    raise PlayerError(f"{name} must be {kind} from {low} to {high}, not {text!r}")


def written_number(value: float) -> str:
    return str(int(value)) if value == int(value) else repr(float(value))


def _written(base: str, spec: PlayerSpec) -> str:
    defaults = {field.name: field.default for field in dataclasses.fields(spec)}
    settings = [
        f"{name}={value if isinstance(value, str) else written_number(value)}"
        for name in _setting_names(spec)
        if (value := getattr(spec, name)) != defaults[name]
    ]
    return f"{base}:{','.join(settings)}" if settings else base
