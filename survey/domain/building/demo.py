"""The study that a new installation starts with: the paper's design, open at once."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction

from engine.records import read_bytes, read_records
from engine.rules.record import START_SFEN, Record
from survey.domain.errors import ConflictError, DomainError
from survey.domain.games import provenance, traits
from survey.domain.games.sampling import draw_records
from survey.domain.games.storing import build_game, insert_games
from survey.domain.opening.admitting import open_study
from survey.domain.people import recruiting
from survey.domain.study import lifecycle
from survey.models import HUMAN, Game, Study

SLUG = "demo"
HUMAN_GAMES = 5
SEED = 1
SHORTEST_ORDINARY_GAME = 40


@dataclass(frozen=True)
class HumanGames:
    records: list[Record]
    # How many they were drawn from.
    candidates: int


def draw_human_games(path: Path, on_note: Callable[[str], None]) -> HumanGames:
    """A seeded draw from as many players as there are. Odd games only make up a shortfall."""
    records = list(read_records([path], on_skip=lambda error: on_note(f"Skipped {error}")))
    eligible = [record for record in records if _is_even_game_of_people(record)]
    ordinary = [record for record in eligible if _is_ordinary(record)]
    drawn = draw_records(ordinary, HUMAN_GAMES, SEED)
    candidates = ordinary
    if len(drawn) < HUMAN_GAMES:
        taken = {record.moves for record in drawn}
        others = [record for record in eligible if record.moves not in taken]
        drawn += draw_records(others, HUMAN_GAMES - len(drawn), SEED)
        candidates = eligible
    if len(drawn) < HUMAN_GAMES:
        raise DomainError(
            f"{path}: the demo needs {HUMAN_GAMES} different even games between people, and found "
            f"{len(drawn)}. Of the {len(records)} games read, {len(records) - len(eligible)} "
            "had a handicap, a program as a player, or no moves."
        )
    players = traits.named_players(*(s.name for game in drawn for s in (game.black, game.white)))
    on_note(
        f"Drew {HUMAN_GAMES} of {len(candidates)} suitable games from {path}, "
        f"with {len(players)} named players."
    )
    if not all(map(_is_ordinary, drawn)):
        on_note("Some are short, unfinished or have an entering king, which may give them away.")
    return HumanGames(drawn, len(candidates))


def check_unanswered() -> None:
    study = Study.objects.filter(slug=SLUG).first()
    if study is None:
        return
    started = recruiting.participants_of(study).filter(consented_at__isnull=False)
    if count := started.filter(withdrawn_at=None).count():
        raise ConflictError(
            f"--humans would make the study “{SLUG}” again, but {count} "
            f"{'participant has' if count == 1 else 'participants have'} already answered in it. "
            "Nothing has changed. Start without --humans, and clone the study in the dashboard "
            "to give it other games; or set SHOGI_TURING_HOME to a new folder."
        )


def make_demo(owner: User, humans: HumanGames | None = None) -> Study:
    """Make the demo, in place of one that nobody has answered. Links to that one still work."""
    folder = settings.ASSETS / "fixtures"
    records = {file.stem: _read_bundled(file) for file in folder.glob("engine/*.csa")}
    records[HUMAN] = humans.records if humans else _read_bundled(folder / "human.csa")
    with transaction.atomic():
        check_unanswered()
        old = Study.objects.filter(slug=SLUG).first()
        if old:
            Study.objects.filter(pk=old.pk).update(slug=lifecycle.free_slug("old-demo"))
        study = lifecycle.create_study(SLUG, "Demo", owner)
        study.demo_humans, study.open_link_enabled = humans is None, True
        study.save()
        for condition in study.conditions.all():
            games = [build_game(r, condition, Game.Role.RATED) for r in records[condition.key]]
            insert_games(study, games)
        if humans:
            _note_draw(study, humans)
        if old:
            _take_over(old, study)
        open_study(study, owner)
    return study


def _read_bundled(file: Path) -> list[Record]:
    """Named from the package down, so that no export shows where it is installed."""
    return list(read_bytes(file.read_bytes(), file.relative_to(settings.ASSETS).as_posix()))


def _is_even_game_of_people(record: Record) -> bool:
    sides = (record.black, record.white)
    return (
        record.start_sfen == START_SFEN
        and bool(record.moves)
        and not traits.is_generated(record)
        and not any(traits.looks_like_bot(side.name, side.rating) for side in sides)
    )


def _is_ordinary(record: Record) -> bool:
    return (
        len(record.moves) >= SHORTEST_ORDINARY_GAME
        and record.ending in ("resign", "mate", None)
        and not traits.has_entering_king(record.start_sfen, record.moves)
    )


def _note_draw(study: Study, humans: HumanGames) -> None:
    provenance.note(
        study,
        "sample",
        condition=HUMAN,
        games=[game.label for game in study.games.filter(condition__key=HUMAN)],
        candidates=humans.candidates,
        filter={},
        seed=SEED,
        per_player=None,
    )


def _take_over(old: Study, new: Study) -> None:
    """Move the owners and every link to the new study, and delete the old one."""
    new.owners.add(*old.owners.all())
    for group in old.groups.all():
        same_group, _ = new.groups.get_or_create(key=group.key, defaults={"label": group.label})
        recruiting.participants_of(old).filter(group=group).update(study=new, group=same_group)
    new.open_token, new.open_link_enabled = old.open_token, old.open_link_enabled
    lifecycle.delete_study(old)
    new.save(update_fields=["open_token", "open_link_enabled"])
