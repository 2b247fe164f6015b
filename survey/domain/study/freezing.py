"""The design as it stands when a study opens, and its hash for pre-registration.

What was frozen is never rewritten. Later keys are filled in only as it is read.
"""

import hashlib
import json
from typing import Any

from engine.files.versions import FileFormat
from survey.models import Game, Study

Design = dict[str, Any]

LIVE_FIELDS = ("main_seconds", "byoyomi_seconds", "trials_each", "round_size")
# The parts of a design to which a later version may add keys. All else must stay exactly.
SECTIONS = {
    *("conditions", "games", "practice", "catch", "live", "groups"),
    *("wording", "questions", "stopping", "checks", "exclusions"),
}


def describe_design(study: Study) -> Design:
    """Everything that opening freezes. It names no row or address, so it travels unchanged."""
    shown = (Game.Role.RATED, Game.Role.PRACTICE, Game.Role.CATCH)
    games = list(study.games.filter(role__in=shown).defer("notation"))
    rated = [game for game in games if game.role == Game.Role.RATED]
    return {
        **DESIGN.stamp,
        "kind": study.kind,
        "live": {name: getattr(study, name) for name in LIVE_FIELDS} if study.is_live else {},
        "conditions": [
            {
                "key": condition.key,
                "label": condition.label,
                "source": condition.source,
                "player": condition.player,
                "games": [_game(game) for game in rated if game.condition_id == condition.pk],
            }
            for condition in study.conditions.all()
        ],
        "practice": [_game(game) for game in games if game.role == Game.Role.PRACTICE],
        "catch": [_game(game) for game in games if game.role == Game.Role.CATCH],
        "selection": study.provenance,
        "strength_matching": study.strength_matching,
        "judged_side": study.judged_side,
        "subset_size": study.subset_size,
        "hide_future_moves": study.hide_future_moves,
        "groups": list(study.groups.values("key", "label", "planned_raters")),
        "wording": {
            "title": study.title,
            "information": study.information,
            "consent": study.consent_text,
            "contact": study.contact,
            "ethics_approval": study.ethics_approval,
        },
        "sharing_required": study.sharing_required,
        "questions": list(
            study.questions.values("stage", "key", "kind", "required", "prompt", "choices")
        ),
        "debrief": study.debrief,
        "stopping": {
            "raters": study.stop_after_raters,
            "date": study.stop_on.isoformat() if study.stop_on else None,
        },
        "checks": {"quiz": study.quiz, "catch_games": study.catch_games},
        "exclusions": {
            "remembered": study.remembered_rule,
            "rush_seconds": study.rush_seconds,
            "applied": study.applied_exclusions,
            "rules": study.exclusion_rules,
        },
        "primary_contrast": study.primary_contrast,
        "equivalence_margin": float(study.equivalence_margin),
    }


def design_of(study: Study) -> Design:
    """The frozen design with today's keys, or a draft's as it stands. Not the one to hash."""
    if study.frozen_design is None:
        return describe_design(study)
    # Version 1 did not name its format.
    return DESIGN.upgrade({"format": DESIGN.name} | study.frozen_design, study.slug)


def design_file(design: Design) -> bytes:
    """The one way to write a design, so that anyone can check the hash with `sha256sum`."""
    return (json.dumps(design, ensure_ascii=False, indent=1, sort_keys=True) + "\n").encode()


def design_hash(design: Design) -> str:
    return hashlib.sha256(design_file(design)).hexdigest()


def is_as_frozen(study: Study) -> bool:
    """False if someone has gone round the dashboard and altered the database."""
    intact = design_hash(study.frozen_design or {}) == study.design_hash
    return intact and _holds(design_of(study), describe_design(study))


def _holds(frozen: Any, now: Any) -> bool:
    """Whether all that a frozen section names is still so."""
    if isinstance(frozen, list):
        return len(frozen) == len(now) and all(map(_holds, frozen, now))
    return frozen.keys() <= now.keys() and all(
        _holds(value, now[key]) if key in SECTIONS else value == now[key]
        for key, value in frozen.items()
    )


def _from_version_1(design: Design) -> Design:
    """With what it took for granted, so that a change to that shows too.

    It said nothing of the conditions' sources, so those stay unnamed.
    """

    def sided(games: list[dict[str, str]]) -> list[dict[str, str]]:
        return [game | {"judged_side": design["judged_side"]} for game in games]

    return design | {
        "conditions": [
            each | {"label": {}, "games": sided(each["games"])} for each in design["conditions"]
        ],
        "practice": sided(design["practice"]),
        "kind": Study.Kind.REPLAY.value,
        "live": {},
        "catch": [],
        "strength_matching": "",
        "hide_future_moves": False,
        "sharing_required": False,
        "stopping": {"raters": None, "date": None},
        "checks": {"quiz": False, "catch_games": 0},
        "exclusions": design["exclusions"] | {"applied": []},
    }


DESIGN = FileFormat("shogi-turing design", 2, {1: _from_version_1})


def _game(game: Game) -> dict[str, str]:
    return {
        "game": game.label,
        "start_sfen": game.start_sfen,
        "moves": " ".join(game.shown_moves),
        "judged_side": game.judged_side,
    }
