"""How far the coders agree on each category, before anything is settled."""

from dataclasses import dataclass

from survey.analysis.agreement import krippendorff_alpha
from survey.analysis.errors import NotComputable
from survey.domain.coding.codebook import Codebook
from survey.domain.coding.tallies import Tally, tallies
from survey.domain.coding.texts import Among
from survey.models import Study


@dataclass(frozen=True, slots=True)
class CategoryAgreement:
    category: str
    # Texts that two or more coders tallied, and those of them that any coder put in the category.
    texts: int
    chosen: int
    # None where it cannot be computed: nobody chose the category, say.
    alpha: float | None = None
    low: float | None = None
    high: float | None = None


def category_agreement(study: Study, among: Among = None) -> list[CategoryAgreement]:
    """Krippendorff's alpha on "applies or not", with its 95% interval, for each active category."""
    codebook = Codebook(study)
    tallied = list(tallies(study, codebook, coded_only=True, among=among))
    return [agreement_on(category.key, tallied) for category in codebook.active()]


def agreement_on(key: str, tallied: list[Tally]) -> CategoryAgreement:
    units = [said for tally in tallied if len(said := tally.answers_on(key)) > 1]
    chosen = sum(map(any, units))
    try:
        found = krippendorff_alpha(units)
    except NotComputable:
        return CategoryAgreement(key, len(units), chosen)
    return CategoryAgreement(key, len(units), chosen, found.alpha, found.low, found.high)
