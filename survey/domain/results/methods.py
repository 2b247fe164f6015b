"""The methods of a study in words, from the design that was frozen when it opened."""

from typing import Any

from django.utils.translation import gettext as _

from survey.analysis.results import Results
from survey.domain.games.provenance import describe
from survey.domain.results.selection import raters_of
from survey.domain.study.freezing import describe_design
from survey.models import Study


def methods(study: Study, results: Results) -> list[str]:
    """Paragraphs on the design, the raters, the choice of games and the statistics."""
    design = study.frozen_design or describe_design(study)
    paragraphs = [
        _procedure(design),
        _raters(study, design, results),
        [describe(step) for step in design["selection"]],
        _statistics(design),
        _registration(study, design),
    ]
    joined = (" ".join(filter(None, sentences)) for sentences in paragraphs if sentences)
    return [paragraph.replace("。 ", "。") for paragraph in joined]


def _procedure(design: dict[str, Any]) -> list[str]:
    sizes = {condition["key"]: len(condition["games"]) for condition in design["conditions"]}
    facts = {
        "games": sum(sizes.values()),
        "conditions": ", ".join(f"{key} {size}" for key, size in sizes.items()),
        "subset": design["subset_size"],
        "side": _("the first player") if design["judged_side"] == "b" else _("the second player"),
    }
    sentences = [
        _("The study used %(games)s games (%(conditions)s)."),
        _(
            "Each rater replayed a balanced subset of %(subset)s games from each condition, in a "
            "random order of their own."
        )
        if design["subset_size"]
        else _("Each rater replayed all of them, in a random order of their own."),
        _(
            "They judged %(side)s from 1 (definitely computer) to 5 (definitely human), with no "
            "time limit, and were asked for a reason and whether they remembered the game. They "
            "were not told how many games were human."
        ),
    ]
    return [sentence % facts for sentence in sentences]


def _raters(study: Study, design: dict[str, Any], results: Results) -> list[str]:
    ratings = results.ratings
    sizes = ratings.groupby("group")["participant"].nunique()
    facts = {
        "ratings": f"{len(ratings):,}",
        "submitted": f"{len(results.data.ratings):,}",
        "raters": int(sizes.sum()),
        "groups": ", ".join(
            f"{label} {sizes.get(k, 0)}" for k, label in results.data.groups.items()
        ),
        "unfinished": sum(not results.data.raters[r].finished for r in set(ratings["participant"])),
        "excluded": sum(rater.excluded for rater in results.data.raters.values()),
    }
    declared = raters_of(study).filter(group_self_declared=True).count()
    rules = design["exclusions"]
    return [
        _(
            "Of %(submitted)s ratings, %(ratings)s were analysed, from %(raters)s raters "
            "(%(groups)s). Unfinished raters among them: %(unfinished)s. Raters excluded by the "
            "researcher: %(excluded)s."
        )
        % facts,
        _("Raters who declared their own group: %(count)s.") % {"count": declared}
        if declared
        else "",
        _("A human game that any rater remembered was left out for everyone.")
        if rules["remembered"] == Study.RememberedRule.GAME
        else _("A rating of a human game was left out if its rater remembered the game."),
        _("The rules for exclusion were: %(rules)s") % rules if rules["rules"] else "",
    ]


def _statistics(design: dict[str, Any]) -> list[str]:
    primary = design["primary_contrast"]
    return [
        _(
            "Mean ratings were compared with raters and games as crossed random factors, by a "
            "moment estimator of the variance and a t distribution with Satterthwaite's degrees "
            "of freedom. The engines' comparisons with the human games were adjusted by Holm's "
            "method, at the 5%% level. An engine that did not differ was called equivalent if its "
            "90%% interval lay within ±%(margin)s points."
        )
        % {"margin": f"{design['equivalence_margin']:g}"},
        _("The primary contrast was %(pair)s.") % {"pair": " − ".join(primary)} if primary else "",
    ]


def _registration(study: Study, design: dict[str, Any]) -> list[str]:
    approval = design["wording"]["ethics_approval"]
    return [
        _("The design was frozen on %(date)s, with the SHA-256 hash %(hash)s.")
        % {"date": study.opened_at.date().isoformat(), "hash": study.design_hash}
        if study.opened_at
        else _("The study is a draft, and its design may still change."),
        _("Ethics approval: %(approval)s") % {"approval": approval} if approval else "",
    ]
