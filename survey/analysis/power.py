"""The planner: how often a design would reach each verdict."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from survey.analysis.comparisons import HUMAN
from survey.analysis.crossed import NEGLIGIBLE, Panel, half_width, two_sided_p
from survey.analysis.errors import NotComputable
from survey.analysis.language import gettext as _
from survey.analysis.simulation import Variances, deviations, layout
from survey.analysis.verdicts import DEFAULT_MARGIN, EQUIVALENCE_LEVEL, SIGNIFICANCE, holm

ASSUMED = Variances()
REPLICATES = 2000
# A large design is simulated fewer times, so that a page never waits long.
SIMULATED_RATINGS = 8_000_000
MAX_RATINGS = 80_000


@dataclass(frozen=True, slots=True)
class Plan:
    # The chance of "distinguishable" for an engine that is `difference` below the human games,
    # while the other engines do not differ: the worst case for Holm's adjustment.
    power: float
    # The chance of "equivalent" for an engine that does not differ.
    equivalence: float
    # Half the width of a typical 95% interval.
    precision: float
    difference: float
    replicates: int


def plan(
    raters: Sequence[int],
    games: int,
    *,
    engines: int = 3,
    subset: int | None = None,
    variances: Variances = ASSUMED,
    difference: float = 1.0,
    margin: float = DEFAULT_MARGIN,
    seed: int = 0,
) -> Plan:
    """Simulate a study with `raters` in each group and `games` in each condition."""
    raters = [count for count in raters if count]
    if sum(raters) < 2 or games < 2 or engines < 1:
        raise NotComputable(_("A plan needs two raters, two games a condition, and an engine."))
    size = sum(raters) * min(subset or games, games) * (engines + 1)
    if size > MAX_RATINGS:
        raise NotComputable(
            _("The planner simulates at most %(limit)s ratings.") % {"limit": f"{MAX_RATINGS:,}"}
        )
    if min(raters) < 2:  # As in the analysis, a lone rater makes the groups count as one.
        raters = [sum(raters)]
    replicates = min(REPLICATES, SIMULATED_RATINGS // size)

    rng = np.random.default_rng(seed)
    conditions = [f"engine{number}-" for number in range(engines)]
    groups = {f"group{number}-": count for number, count in enumerate(raters)}
    design = layout(groups, dict.fromkeys([*conditions, HUMAN], games), subset, rng)
    panel = Panel(design, deviations(design, variances, replicates, rng))
    contrasts = [{condition: 1, HUMAN: -1} for condition in conditions]
    values, variance, df = np.stack([panel.replicates(panel.shares(v), v) for v in contrasts], 1)
    if variance.min() < NEGLIGIBLE:
        raise NotComputable(_("The ratings do not vary, so their error cannot be estimated."))
    se = np.sqrt(variance)

    def first_engine_is_told(shift: float) -> np.ndarray:
        # A true difference moves the estimate, and leaves its error as it was.
        shifted = np.vstack([values[0] - shift, values[1:]])
        return holm(two_sided_p(shifted / se, df))[0] < SIGNIFICANCE

    within = np.abs(values[0]) + half_width(se[0], df[0], EQUIVALENCE_LEVEL) < margin
    return Plan(
        power=float(first_engine_is_told(difference).mean()),
        equivalence=float((within & ~first_engine_is_told(0)).mean()),
        precision=float(np.median(half_width(se, df, 0.95))),
        difference=difference,
        replicates=replicates,
    )
