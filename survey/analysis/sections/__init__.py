"""The results in reading order, for the dashboard, the report and `analyse` alike.

A section is a function from `Results` to blocks. To add one, write the function and list it here.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from survey.analysis.blocks import Block, Text
from survey.analysis.errors import NotComputable
from survey.analysis.language import gettext as _
from survey.analysis.language import gettext_noop
from survey.analysis.results import Results
from survey.analysis.sections import answers, checks, contrasts, games, means, reasons, skill

PAGES = {
    "summary": gettext_noop("Main results"),
    "tests": gettext_noop("Further tests"),
    "games": gettext_noop("Game by game"),
    "answers": gettext_noop("Questionnaires"),
}


@dataclass(frozen=True, slots=True)
class Section:
    key: str
    # The dashboard's page for it.
    page: str
    heading: str
    build: Callable[[Results], Iterator[Block]]
    # A bare table of ratings has nothing for it.
    needs_study: bool = False

    @property
    def title(self) -> str:
        return _(self.heading)

    def blocks(self, results: Results) -> Iterator[Block]:
        """Its blocks, as far as the data go; then a note on what they lack."""
        try:
            yield from self.build(results)
        except NotComputable as reason:
            yield Text(str(reason), "note")


SECTIONS = (
    Section("means", "summary", gettext_noop("Mean rating by condition"), means.by_condition),
    Section("verdicts", "summary", gettext_noop("Can the engines be told from people?"), contrasts.verdicts),
    Section("groups", "summary", gettext_noop("The groups of raters compared"), means.by_group),
    Section("reasons", "summary", gettext_noop("The reasons that raters gave"), reasons.shares, True),
    Section("exclusions", "summary", gettext_noop("What was left out"), checks.exclusions),
    Section("pairs", "tests", gettext_noop("Every pair of conditions"), contrasts.pairs),
    Section("interaction", "tests", gettext_noop("Do the groups rank the conditions alike?"), contrasts.interaction),
    Section("skill", "tests", gettext_noop("How well raters tell them apart"), skill.aucs),
    Section("agreement", "tests", gettext_noop("How far raters agree"), skill.agreement),
    Section("order", "tests", gettext_noop("Does the order of the games matter?"), checks.order),
    Section("strength", "tests", gettext_noop("Does the rater's own strength matter?"), skill.strength, True),
    Section("matrix", "games", gettext_noop("Raters by games"), games.matrix),
    Section("disputes", "games", gettext_noop("Where the groups disagree most"), games.disputes),
    Section("timelines", "games", gettext_noop("The moves that gave a game away"), games.timelines, True),
    Section("codes", "answers", gettext_noop("Answers before and after, by code"), answers.by_code, True),
    Section("answers", "answers", gettext_noop("Answers by question"), answers.by_question, True),
)  # fmt: skip
