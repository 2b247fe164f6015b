"""What the first release did not store about games and conditions, worked out from what it did.

A migration passes historical models, so this uses only their fields.
"""

from django.db.models import QuerySet

from engine.records.facts import site
from engine.rules.programs import is_between_programs, looks_like_program
from survey.domain.games import traits
from survey.domain.games.storing import batches
from survey.domain.study.sources import PEOPLE, source_from_games
from survey.models import HUMAN, Condition, Game, Study

UNDESCRIBED = "an undescribed program"

_SIDES = ("black_name", "white_name", "black_rating", "white_rating")
_DERIVED = ("black_program", "white_program", "site", "clock", "player", "generated")


def complete_old_study(study: Study) -> None:
    study.games.update(judged_side=study.judged_side)
    for ids in batches(list(study.games.values_list("pk", flat=True))):
        games = list(study.games.filter(pk__in=ids).only("study", "provenance", *_SIDES))
        for game in games:
            _complete(game, study)
        study.games.bulk_update(games, _DERIVED)
    for condition in study.conditions.all():
        _give_source(condition)


def _complete(game: Game, study: Study) -> None:
    headers = {key: str(value) for key, value in game.provenance.items()}
    game.player = traits.players_of(headers).get(study.judged_side, "")  # type: ignore[call-overload]
    game.generated = bool(game.player)
    both = is_between_programs(headers)
    game.black_program = both or looks_like_program(game.black_name, game.black_rating)
    game.white_program = both or looks_like_program(game.white_name, game.white_rating)
    game.site, game.clock = site(headers), traits.clock_of(headers)


def _give_source(condition: Condition) -> None:
    uploads = condition.games.filter(generated=False)
    if condition.key != HUMAN and not _seem_peoples(uploads):
        uploads.update(player=f"{UNDESCRIBED} ({condition.key})")
    source = source_from_games(condition.games.all())
    if condition.key == HUMAN and source.kind != Condition.Source.MIXED:
        source = PEOPLE
    condition.source, condition.player = source.kind, source.player
    condition.save(update_fields=["source", "player"])


def _seem_peoples(uploads: QuerySet[Game]) -> bool:
    """Nobody was asked who played. People are many, or have ratings or ranks."""
    people = uploads.filter(black_program=False, white_program=False)
    if 2 * people.count() <= uploads.count():
        return False
    names = (name for pair in people.values_list("black_name", "white_name") for name in pair)
    graded = people.exclude(black_rating=None, white_rating=None, black_rank="", white_rank="")
    return len(traits.named_players(*names)) > 2 or graded.exists()
