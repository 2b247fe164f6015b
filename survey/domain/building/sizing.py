"""Which of the people's games may be drawn, and how large a design they allow."""

from dataclasses import dataclass

from django.utils.translation import gettext as _

from survey.domain.building.recipe import FEWEST_GAMES, Recipe
from survey.domain.errors import DomainError
from survey.domain.games import pool, selection
from survey.domain.games.filters import GameFilter
from survey.models import HUMAN, Condition, Study


@dataclass(frozen=True)
class Size:
    # In each condition, and of those for one participant.
    games: int
    each: int
    # What was asked for or recommended, which the people's games may not have allowed.
    wanted: int


def filter_for(study: Study, recipe: Recipe) -> GameFilter:
    suitable = pool.suitable_filter(study).to_json()
    return GameFilter.from_json(suitable | recipe.limits.to_json() | {"condition": HUMAN})


def choose_size(people: Condition, criteria: GameFilter, recipe: Recipe) -> Size:
    """The design that was asked for, or the largest in which no person is judged twice."""
    # Imported here because SciPy is slow to load.
    from survey.analysis.power import recommend

    if not selection.human_games(people.study).exists():
        raise DomainError(_("No game between people could be read."))
    available = selection.most_drawable(people, criteria, recipe.seed, per_player=1)
    if available < FEWEST_GAMES:
        message = _("A study needs the games of at least two different people.")
        raise DomainError(f"{message} {why_so_few(people.study, criteria, FEWEST_GAMES)}")
    best = recommend(list(recipe.raters.values()), len(recipe.players)).design
    each = recipe.each or best.each or best.games
    most = selection.MOST_RATED // (len(recipe.players) + 1)
    wanted = recipe.games or min(max(best.games, each), most)
    games = min(wanted, available)
    return Size(games, min(each, games), wanted)


def why_so_few(study: Study, criteria: GameFilter, wanted: int) -> str:
    found = pool.explain(study, criteria, wanted)
    read = selection.human_games(study).count()
    sentences = [
        _("Of the people's %(read)d games, %(passing)d pass the filter.")
        % {"read": read, "passing": found.passing},
        found.hint,
    ]
    if found.passing >= wanted:
        sentences.append(_("The same people recur in them, and nobody is judged twice."))
    if found.to_relax:
        sentences.append(
            _("%(count)d would pass without: %(criteria)s.")
            % {
                "count": found.passing_relaxed,
                "criteria": "; ".join(effect.words for effect in found.to_relax),
            }
        )
    return " ".join(filter(None, sentences))
