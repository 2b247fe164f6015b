"""Records into rows, and back.

Working a game out is slow and writing it is quick. The two are kept apart, and rows are written
in small batches, so that participants never wait long for SQLite's one write lock.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, TypeVar, cast

from django.db import transaction
from django.db.models import Max, QuerySet
from django.utils.translation import gettext as _

from engine.players.book import shipped_book
from engine.records import japanese_notation, western_notation
from engine.rules.programs import is_generated
from engine.rules.record import Contestant, Ending, Record, Side
from survey.domain.errors import DomainError
from survey.domain.games import traits
from survey.domain.study.lock import lock_draft
from survey.models import HUMAN, Condition, Game, Study

BATCH_SIZE = 100

T = TypeVar("T")


@dataclass
class Stored:
    games: list[Game] = field(default_factory=list)
    # Each game that was left out, with the number of the one that it repeats.
    duplicates: list[tuple[Game, int]] = field(default_factory=list)


def store_games(
    study: Study,
    records: Iterable[Record],
    condition: Condition | None = None,
    role: str = Game.Role.POOL,
) -> Stored:
    """Add the records that the study does not have yet. Too slow for a web request."""
    stored = Stored()
    for batch in batches(records):
        added = insert_games(study, [build_game(record, condition, role) for record in batch])
        stored.games += added.games
        stored.duplicates += added.duplicates
    return stored


def build_game(record: Record, condition: Condition | None, role: str = Game.Role.POOL) -> Game:
    """An unsaved row, with all that pages will ask about the game worked out."""
    game = Game(
        condition=condition,
        role=role,
        start_sfen=record.start_sfen,
        moves=list(record.moves),
        notation={
            "japanese": list(japanese_notation(record)),
            "western": list(western_notation(record)),
        },
        length=len(record.moves),
        times=list(record.times),
        foul_move=storable(record.foul_move or ""),
        fingerprint=traits.fingerprint(record),
        black_name=storable(record.black.name),
        white_name=storable(record.white.name),
        black_rating=record.black.rating,
        white_rating=record.white.rating,
        black_rank=storable(record.black.rank or ""),
        white_rank=storable(record.white.rank or ""),
        winner=record.winner or "",
        ending=record.ending or "",
        source=storable(record.source),
        provenance={storable(key): storable(text) for key, text in record.headers.items()},
        book_moves=shipped_book().plies_followed(record),
        generated=is_generated(record.headers),
        mate_on_board=traits.ends_in_mate(record),
        bot_suspected=record.black.program or record.white.program,
        entering_king=traits.has_entering_king(record.start_sfen, record.moves),
    )
    if game.generated and condition and condition.key == HUMAN:
        raise DomainError(_("A generated game cannot be a human game."))
    return game


@transaction.atomic
def insert_games(study: Study, games: list[Game]) -> Stored:
    """Number and write one batch of rows from `build_game`."""
    lock_draft(study)
    same = study.games.filter(fingerprint__in=[game.fingerprint for game in games])
    numbers = dict(same.order_by().values_list("fingerprint", "number"))
    last = study.games.aggregate(last=Max("number"))["last"] or 0
    stored = Stored()
    for game in games:
        if game.fingerprint in numbers:
            stored.duplicates.append((game, numbers[game.fingerprint]))
            continue
        last += 1
        game.study, game.number = study, last
        numbers[game.fingerprint] = last
        stored.games.append(game)
    Game.objects.bulk_create(stored.games)
    return stored


def count_stored(result: dict[str, Any], stored: Stored) -> None:
    """Add to a job's result: how many games, and the runs of numbers that they got."""
    result["added"] = result.get("added", 0) + len(stored.games)
    result["duplicates"] = result.get("duplicates", 0) + len(stored.duplicates)
    for game in stored.games:
        runs = result.setdefault("numbers", [])
        if runs and runs[-1][1] == game.number - 1:
            runs[-1][1] = game.number
        else:
            runs.append([game.number, game.number])


def game_batches(games: QuerySet[Game]) -> Iterator[list[Game]]:
    """A query for each batch. SQLite cannot write while an older read is still open."""
    for ids in batches(list(games.values_list("pk", flat=True))):
        yield list(Game.objects.filter(pk__in=ids).defer("notation"))


def read_games(games: QuerySet[Game]) -> Iterator[Record]:
    return (to_record(game) for batch in game_batches(games) for game in batch)


def to_record(game: Game) -> Record:
    """The whole game, whether or not participants see it cut."""
    return Record(
        moves=tuple(game.moves),
        start_sfen=game.start_sfen,
        black=Contestant(game.black_name, game.black_rating, game.black_rank or None),
        white=Contestant(game.white_name, game.white_rating, game.white_rank or None),
        winner=cast(Side | None, game.winner or None),
        ending=cast(Ending | None, game.ending or None),
        foul_move=game.foul_move or None,
        times=tuple(game.times),
        headers={key: str(value) for key, value in game.provenance.items()},
        source=game.source or game.label,
    )


def condition_of(study: Study, key: str) -> Condition:
    """For a job, which may find that the design has changed since it was asked for."""
    condition = study.conditions.filter(key=key).first()
    if condition is None:
        raise DomainError(_("The study no longer has the condition “%s”.") % key)
    return condition


def batches(items: Iterable[T], size: int = BATCH_SIZE) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def storable(text: str) -> str:
    """Without NUL and lone surrogates, which databases refuse."""
    return text.replace("\0", "").encode(errors="replace").decode()
