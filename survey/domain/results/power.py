"""What a study's design can be expected to show."""

from dataclasses import dataclass

from survey.analysis.errors import NotComputable
from survey.analysis.power import Plan, plan
from survey.domain.opening.readiness import conditions_with_counts
from survey.models import Study

# In points of the five-point scale: a modest difference, and a plain one.
DIFFERENCES = (0.5, 1.0)
CUSTOMARY_POWER = 0.8


@dataclass(frozen=True)
class Outlook:
    raters: int
    games: int
    # One for each of `DIFFERENCES`; none if `problem` says why not.
    plans: tuple[Plan, ...] = ()
    problem: str = ""

    @property
    def weak(self) -> bool:
        return bool(self.plans) and self.plans[-1].power < CUSTOMARY_POWER


def outlook(study: Study) -> Outlook:
    """For the planned raters, as if every condition had as few games as the smallest."""
    raters = list(study.groups.values_list("planned_raters", flat=True))
    sizes = [each.rated or each.planned_games for each in conditions_with_counts(study)]
    games = min(sizes, default=0)
    try:
        plans = tuple(
            plan(
                raters,
                games,
                engines=len(sizes) - 1,
                subset=study.subset_size if (study.subset_size or games) < games else None,
                difference=difference,
                margin=study.equivalence_margin,
            )
            for difference in DIFFERENCES
        )
    except NotComputable as error:
        return Outlook(sum(raters), games, problem=str(error))
    return Outlook(sum(raters), games, plans)
