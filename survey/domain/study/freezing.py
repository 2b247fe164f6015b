"""The design as it stands when a study opens, and its hash for pre-registration."""

import hashlib
import json
from typing import Any

from survey.models import Game, Study

DESIGN_VERSION = 1
# The parts of a design to which a later version may add keys. All else must stay exactly.
SECTIONS = {"conditions", "games", "practice", "groups", "wording", "questions", "exclusions"}


def describe_design(study: Study) -> dict[str, Any]:
    """Everything that opening freezes. It names no row or address, so it travels unchanged."""
    games = list(study.games.exclude(role=Game.Role.POOL).defer("notation"))
    rated = [game for game in games if game.role == Game.Role.RATED]
    return {
        "version": DESIGN_VERSION,
        "conditions": [
            {
                "key": condition.key,
                "games": [_game(game) for game in rated if game.condition_id == condition.pk],
            }
            for condition in study.conditions.all()
        ],
        "practice": [_game(game) for game in games if game.role == Game.Role.PRACTICE],
        "selection": study.provenance,
        "judged_side": study.judged_side,
        "subset_size": study.subset_size,
        "groups": list(study.groups.values("key", "label", "planned_raters")),
        "wording": {
            "title": study.title,
            "information": study.information,
            "consent": study.consent_text,
            "contact": study.contact,
            "ethics_approval": study.ethics_approval,
        },
        "questions": list(
            study.questions.values("stage", "key", "kind", "required", "prompt", "choices")
        ),
        "debrief": study.debrief,
        "exclusions": {
            "remembered": study.remembered_rule,
            "rush_seconds": study.rush_seconds,
            "rules": study.exclusion_rules,
        },
        "primary_contrast": study.primary_contrast,
        "equivalence_margin": float(study.equivalence_margin),
    }


def design_file(design: dict[str, Any]) -> bytes:
    """The one way to write a design, so that anyone can check the hash with `sha256sum`."""
    return (json.dumps(design, ensure_ascii=False, indent=1, sort_keys=True) + "\n").encode()


def design_hash(design: dict[str, Any]) -> str:
    return hashlib.sha256(design_file(design)).hexdigest()


def is_as_frozen(study: Study) -> bool:
    """False if someone has gone round the dashboard and altered the database."""
    frozen = study.frozen_design
    intact = design_hash(frozen) == study.design_hash
    return intact and _holds(frozen | {"version": DESIGN_VERSION}, describe_design(study))


def _holds(frozen: Any, now: Any) -> bool:
    """Whether all that a frozen section names is still so."""
    if isinstance(frozen, list):
        return len(frozen) == len(now) and all(map(_holds, frozen, now))
    return all(
        _holds(value, now[key]) if key in SECTIONS else value == now[key]
        for key, value in frozen.items()
    )


def _game(game: Game) -> dict[str, str]:
    return {
        "game": game.label,
        "start_sfen": game.start_sfen,
        "moves": " ".join(game.shown_moves),
    }
