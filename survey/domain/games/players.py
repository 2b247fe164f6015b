"""The players that a researcher may pick from a list. A form never names a file or a program."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import cast

from django.contrib.auth.models import User
from django.utils.translation import gettext as _

from engine.players.options import Option, option_key
from engine.players.spec import (
    BASES,
    LIMITS,
    OPTION_PREFIX,
    VARIANTS,
    MimicSpec,
    OutsideSpec,
    PlayerError,
    PlayerSpec,
    parse_player,
    split_player,
    with_setting,
    written_number,
)
from engine.weights import SHIPPED
from survey.domain.errors import DomainError
from survey.domain.games.engines import Engine, known_engines
from survey.domain.games.training import trained_player, trained_weights, weights_folder
from survey.models import Job


@dataclass(frozen=True)
class Offer:
    """A form sends `key` and shows `name`. `text` is the PLAYER, which may hold a path."""

    key: str
    name: str
    text: str
    trained_here: bool = False
    # An outside engine's options that a form may set.
    options: tuple[Option, ...] = ()

    def with_settings(self, **changes: float | str | None) -> "Offer":
        """A limit that is given replaces all of the player's own, which could undercut it."""
        given = {
            setting: value if isinstance(value, str) else written_number(value)
            for setting, value in changes.items()
            if value not in (None, "")
        }
        with _refusals():
            spec, (base, named) = parse_player(self.text), split_player(self.name)
            if given.keys() & LIMITS and not isinstance(spec, MimicSpec):
                spec = replace(spec, depth=None, nodes=None, seconds=None)
                named = {setting: named[setting] for setting in named if setting not in LIMITS}
            for setting, value in given.items():
                if not hasattr(spec, "options" if setting.startswith(OPTION_PREFIX) else setting):
                    facts = {"player": self.name, "setting": setting}
                    raise DomainError(
                        _("“%(player)s” has no setting “%(setting)s”. Leave it empty.") % facts
                    )
                spec = with_setting(spec, setting, value)
        written = ",".join(map("=".join, (named | given).items()))
        return replace(self, name=f"{base}:{written}" if given else self.name, text=str(spec))


def offered_players(researcher: User) -> dict[str, list[Offer]]:
    """By heading, without the headings that have nothing under them."""
    calibrations = Job.objects.filter(
        study__owners=researcher, kind=Job.Kind.CALIBRATE, state=Job.State.DONE
    )
    offers = {
        _("The paper's variants"): [Offer(name, name, name) for name in VARIANTS],
        _("A model of a person"): [Offer("mimic", "mimic", "mimic")],
        _("Shipped weights"): [Offer(name, name, name) for name in SHIPPED],
        _("Weights that you trained"): [
            Offer(f"trained:{job.pk}", job.subject, trained_player(job), trained_here=True)
            for job in trained_weights(researcher)
        ],
        _("Outside engines"): list(map(_offer_of, known_engines().values())),
        _("Players that you calibrated"): [
            Offer(f"calibrated:{job.pk}", job.result["name"], job.result["player"])
            for job in calibrations
            if _can_run(job.result["player"])
        ],
    }
    return {heading: players for heading, players in offers.items() if players}


def resolve_player(text: str) -> Offer:
    """A PLAYER from the command line, in which an added engine's name may stand as the base."""
    with _refusals():
        base, changes = split_player(text)
        if base not in BASES and (engine := known_engines().get(base)):
            return _offer_of(engine).with_settings(**changes)
        return Offer(text.strip(), text.strip(), str(parse_player(text)))


def stored_player(text: str) -> str:
    """A PLAYER without this server's folders: trained weights by file, an engine by its name."""
    if split_player(text)[0] != "usi":
        return text.replace(f"{weights_folder().absolute()}{os.sep}", "")
    spec = cast(OutsideSpec, parse_player(text))
    bare = replace(spec, path="", args="", folder="")
    if not (engine := _engine_of(spec)):
        return str(replace(bare, path=Path(spec.path).name))
    # An option of text was fixed when the engine was added, and may hold a path.
    shown = tuple((name, value) for name, value in spec.options if not {"/", "\\"} & set(value))
    return engine.name + str(replace(bare, options=shown)).removeprefix("usi")


def runnable_player(stored: str) -> PlayerSpec:
    """The reverse. The text may have come from an archive, so it starts only engines added here."""
    with _refusals():
        base, changes = split_player(stored)
        if (model := changes.get("model")) and _is_trained(model):
            stored = stored.replace(f"model={model}", f"model={weights_folder() / model}")
        elif _is_trained(base):
            stored = f"{weights_folder()}{os.sep}{stored.strip()}"
        spec = parse_player(resolve_player(stored).text)
        if isinstance(spec, OutsideSpec) and not _engine_of(spec):
            raise DomainError(
                _("The engine “%s” has not been added to this site. Add it with add_engine.")
                % Path(spec.path).name
            )
    return spec


@contextmanager
def _refusals() -> Iterator[None]:
    try:
        yield
    except PlayerError as error:
        raise DomainError(str(error)) from None


def _is_trained(file: str) -> bool:
    return any(path.name == file for path in weights_folder().glob("*.npz"))


def _offer_of(engine: Engine) -> Offer:
    return Offer(f"usi:{engine.name}", engine.name, engine.text, options=tuple(engine.options))


def _can_run(text: str) -> bool:
    try:
        runnable_player(text)
    except DomainError:
        return False
    return True


def _engine_of(spec: OutsideSpec) -> Engine | None:
    """The engine from which a form could have made this player, with the fewest changes."""
    found = []
    for engine in known_engines().values():
        added = parse_player(engine.text)
        if isinstance(added, OutsideSpec) and added.command == spec.command:
            changed = {option_key(name) for name, _value in {*spec.options} - {*added.options}}
            free = {option_key(option.name) for option in engine.options}
            if changed <= free and dict(added.options).keys() <= dict(spec.options).keys():
                found.append((added != spec, len(changed), engine.name, engine))
    return min(found)[-1] if found else None
