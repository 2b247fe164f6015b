"""Records into rows, and back.

Working a game out is slow and writing it is quick. The two are kept apart, and rows are written
in small batches, so that participants never wait long for SQLite's one write lock.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import TypeVar, cast

from django.db import transaction
from django.db.models import Max
from django.utils.translation import gettext as _

from engine.records.record import Contestant, Ending, Record, Side
from survey.domain.errors import ConflictError, DomainError
from survey.domain.games import traits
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
    from engine.records import japanese_notation, western_notation

    sides = (record.black, record.white)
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
        fingerprint=traits.fingerprint(record),
        black_name=_storable(record.black.name),
        white_name=_storable(record.white.name),
        black_rating=record.black.rating,
        white_rating=record.white.rating,
        black_rank=_storable(record.black.rank or ""),
        white_rank=_storable(record.white.rank or ""),
        winner=record.winner or "",
        ending=record.ending or "",
        source=_storable(record.source),
        provenance={_storable(key): _storable(text) for key, text in record.headers.items()},
        bot_suspected=any(traits.looks_like_bot(side.name, side.rating) for side in sides),
        entering_king=traits.has_entering_king(record.start_sfen, record.moves),
    )
    if game.generated and condition and condition.key == HUMAN:
        raise DomainError(_("A generated game cannot be a human game."))
    return game


@transaction.atomic
def insert_games(study: Study, games: list[Game]) -> Stored:
    """Number and write one batch of rows from `build_game`."""
    state = lock_study(study).state
    if state != Study.State.DRAFT and any(game.role != Game.Role.POOL for game in games):
        raise _frozen()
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


def to_record(game: Game) -> Record:
    """The whole game, whether or not participants see it cut."""
    return Record(
        moves=tuple(game.moves),
        start_sfen=game.start_sfen,
        black=Contestant(game.black_name, game.black_rating, game.black_rank or None),
        white=Contestant(game.white_name, game.white_rating, game.white_rank or None),
        winner=cast(Side | None, game.winner or None),
        ending=cast(Ending | None, game.ending or None),
        headers={key: str(value) for key, value in game.provenance.items()},
        source=game.source or game.label,
    )


def lock_study(study: Study) -> Study:
    """The study as it is now, held until the transaction ends.

    The lock lets rows that refer to the study be added meanwhile, such as a new participant.
    """
    return Study.objects.select_for_update(no_key=True).get(pk=study.pk)


def lock_draft(study: Study) -> Study:
    locked = lock_study(study)
    if locked.state != Study.State.DRAFT:
        raise _frozen()
    return locked


def batches(items: Iterable[T], size: int = BATCH_SIZE) -> Iterator[list[T]]:
    remaining = iter(items)
    while batch := list(islice(remaining, size)):
        yield batch


def _frozen() -> ConflictError:
    return ConflictError(
        _("The games were frozen when the study opened. Clone the study to change them.")
    )


def _storable(text: str) -> str:
    """Without NUL and lone surrogates, which databases refuse."""
    return text.replace("\0", "").encode(errors="replace").decode()
