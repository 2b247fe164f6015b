"""Who in people's games was taken for a program, and the researcher's corrections of that."""

from collections import Counter
from typing import NamedTuple

from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils.translation import gettext as _

from survey.domain.errors import DomainError
from survey.domain.games import selection
from survey.domain.study.lock import lock_draft
from survey.models import Game, Study

COLOURS = ("black", "white")


class Named(NamedTuple):
    name: str
    games: int


def players_in(games: QuerySet[Game], programs: bool) -> list[Named]:
    """Those taken for programs, or else for people, from the most frequent."""
    counts: Counter[str] = Counter()
    for colour in COLOURS:
        sides = games.filter(player="", **{f"{colour}_program": programs}).order_by()
        counts.update(dict(sides.values_list(f"{colour}_name").annotate(Count("pk"))))
    return sorted(map(Named._make, counts.items()), key=lambda each: (-each.games, each.name))


@transaction.atomic
def correct(study: Study, games: QuerySet[Game], name: str, program: bool) -> int:
    """Say what the player of this name is. A program's games leave the selection."""
    lock_draft(study)
    ids = set()
    for colour in COLOURS:
        sides = games.filter(player="", **{f"{colour}_name": name})
        ids |= set(sides.values_list("pk", flat=True))
        if program:
            selection.return_to_pool(study, sides.filter(role=Game.Role.RATED))
        sides.update(**{f"{colour}_program": program})
    if not ids:
        raise DomainError(_("Nobody called “%s” plays in these games.") % name)
    return len(ids)
