"""The blinding check: a table of the conditions, and a warning for whatever stands out."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from statistics import median

from django.utils.translation import gettext as _

from survey.domain.blinding.clues import Clues, clues_of, mean_loss
from survey.domain.blinding.measures import Measure, Remedy, measures
from survey.domain.games.cutting import current_cut
from survey.domain.games.selection import labels, rated_games
from survey.domain.games.traits import named_players
from survey.models import HUMAN, Condition, Game, Study

ONE_PLAYERS_SHARE = 1 / 3
# A "person" whose moves lose this small a part of what the other people's do may be a program.
PROGRAM_LOSS_RATIO = 0.25
FEWEST_SIDES_TO_COMPARE = 6


@dataclass(frozen=True)
class Finding:
    key: str
    warning: str
    evidence: str
    remedies: tuple[Remedy, ...]

    def __str__(self) -> str:
        return f"{self.warning} {self.evidence}".strip()


@dataclass(frozen=True)
class Cell:
    text: str
    flagged: bool


@dataclass
class Report:
    """The first condition is the one that the others are compared with."""

    conditions: dict[Condition, list[Clues]]
    rows: list[tuple[str, list[Cell]]] = field(default_factory=list)
    findings: list[Finding] = field(default_factory=list)

    @property
    def comparable(self) -> bool:
        return len(self.conditions) >= 2


def blinding_warnings(study: Study) -> list[str]:
    """What a researcher should read before opening the study."""
    return [str(finding) for finding in check_blinding(study).findings]


def check_blinding(study: Study) -> Report:
    report = Report(clues_by_condition(study))
    for measure in measures():
        _compare(report, measure)
    everything = [game for games in report.conditions.values() for game in games]
    humans = [seen.game for seen in everything if str(seen.game.condition) == HUMAN]
    report.findings += [
        *_near_duplicates(everything),
        *_frequent_players(humans),
        *_programs(humans),
        *_unmeasured(everything if report.comparable else []),
    ]
    return report


def clues_by_condition(study: Study) -> dict[Condition, list[Clues]]:
    cut = current_cut(study)
    games = rated_games(study).select_related("condition").defer("notation")
    clues = [clues_of(game, study.judged_side, cut) for game in games]
    openings = Counter(seen.opening for seen in clues)
    grouped = defaultdict(list)
    for seen in clues:
        if condition := seen.game.condition:
            grouped[condition].append(replace(seen, repeated_opening=openings[seen.opening] > 1))
    order = sorted(grouped, key=lambda each: (each.key != HUMAN, each.order, each.pk))
    return {condition: grouped[condition] for condition in order}


def _compare(report: Report, measure: Measure) -> None:
    columns = [measure.values(games) for games in report.conditions.values()]
    cells = [
        Cell(
            measure.show(values), bool(values and columns[0] and measure.differ(columns[0], values))
        )
        for values in columns
    ]
    report.rows.append((measure.label, cells))
    figures = [
        f"{condition.key} {cell.text}"
        for place, (condition, cell) in enumerate(zip(report.conditions, cells, strict=True))
        if place == 0 or cell.flagged
    ]
    if len(figures) > 1:
        evidence = _("%(measure)s: %(others)s, against %(reference)s.") % {
            "measure": measure.label,
            "others": ", ".join(figures[1:]),
            "reference": figures[0],
        }
        report.findings.append(Finding(measure.key, measure.warning, evidence, measure.remedies))


def _near_duplicates(games: Sequence[Clues]) -> Iterator[Finding]:
    alike = defaultdict(list)
    for seen in games:
        for passage in seen.passages:
            alike[passage].append(seen.game)
    if groups := sorted({" = ".join(labels(same)) for same in alike.values() if len(same) > 1}):
        yield Finding(
            "duplicates",
            _("Some games are near duplicates, which raters will recognise."),
            _("Games with a long passage in common: %s.") % "; ".join(groups),
            (Remedy.MATCH, Remedy.REPLACE),
        )


def _frequent_players(humans: Sequence[Game]) -> Iterator[Finding]:
    games_of = defaultdict(list)
    for game in humans:
        for player in named_players(game.black_name, game.white_name):
            games_of[player].append(game)
    most = max(1, ONE_PLAYERS_SHARE * len(humans))
    # By their games, not their names: this text may be stored with the study.
    shared = sorted({", ".join(labels(games)) for games in games_of.values() if len(games) > most})
    if shared:
        yield Finding(
            "one_player",
            _("One player is in many of the human games, so “human” may mean that person's style."),
            _("Games with a player in common: %s.") % "; ".join(shared),
            (Remedy.REPLACE,),
        )


def _programs(humans: Sequence[Game]) -> Iterator[Finding]:
    warning = _("A program may be playing in the human games.")
    if named := [game for game in humans if game.bot_suspected or game.generated]:
        evidence = _("A name or a rating looks like a program's in %s.") % ", ".join(labels(named))
        yield Finding("program", warning, evidence, (Remedy.REPLACE,))
    sides = [
        (game, loss)
        for game in humans
        for side in "bw"
        if (loss := mean_loss(game, side)) is not None
    ]
    if len(sides) < FEWEST_SIDES_TO_COMPARE:
        return
    limit = PROGRAM_LOSS_RATIO * median(loss for _game, loss in sides)
    if precise := sorted({game.label for game, loss in sides if loss < limit}):
        evidence = _("One side plays far more accurately than the other people in %s.")
        yield Finding("accuracy", warning, evidence % ", ".join(precise), (Remedy.REPLACE,))


def _unmeasured(games: Sequence[Clues]) -> Iterator[Finding]:
    if missing := sum(seen.game.losses is None for seen in games):
        yield Finding(
            "unmeasured",
            _("Strength has not been compared yet."),
            _("Games still to be measured: %d.") % missing,
            (Remedy.MEASURE,),
        )
