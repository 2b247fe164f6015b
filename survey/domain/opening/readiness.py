"""What stands between a draft and its opening."""

from django.db.models import Count, Q, QuerySet
from django.utils.translation import gettext as _

from survey.domain.jobs import changing_games
from survey.models import HUMAN, Game, Study


def conditions_with_counts(study: Study) -> QuerySet:
    """The conditions, each with `rated`: the number of its games chosen for rating."""
    rated = Count("games", filter=Q(games__role=Game.Role.RATED))
    return study.conditions.annotate(rated=rated).order_by("order", "id")


def obstacles(study: Study) -> list[str]:
    """Why the study cannot open; empty if it can."""
    conditions = list(conditions_with_counts(study))
    keys = {condition.key for condition in conditions}
    found = []
    if HUMAN not in keys or len(keys) < 2:
        found.append(_("A study needs the condition “human” and at least one other."))
    for condition in conditions:
        facts = {"key": condition.key, "count": condition.rated, "subset": study.subset_size}
        if not condition.rated:
            found.append(_("The condition “%(key)s” has no games to be rated.") % facts)
        elif condition.rated < (study.subset_size or 0):
            found.append(
                _("Each participant is to rate %(subset)d games of “%(key)s”, which has %(count)d.")
                % facts
            )
    if study.games.filter(role=Game.Role.RATED, condition=None).exists():
        found.append(_("Some games are to be rated but belong to no condition."))
    if changing_games(study):
        found.append(_("A job is still adding games. Wait for it, or cancel it."))
    if not study.groups.exists():
        found.append(_("A study needs at least one group of raters."))
    return found


def cautions(study: Study) -> list[str]:
    """What the researcher may have overlooked, though the study can open regardless."""
    found = [
        _("Games in “%(key)s”: %(count)d chosen, %(planned)d planned.")
        % {"key": condition.key, "count": condition.rated, "planned": condition.planned_games}
        for condition in conditions_with_counts(study)
        if condition.rated not in (0, condition.planned_games)
    ]
    if not study.contact:
        found.append(_("The information sheet names nobody to contact."))
    if not study.primary_contrast:
        found.append(_("No primary contrast is chosen."))
    return found
