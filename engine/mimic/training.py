"""Learning a mimic, from nothing or from another.

The glance comes first, then reflection, and last the check, on games that neither has seen.
"""

import hashlib
import random
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from engine.core.board import Board
from engine.core.moves import from_usi
from engine.learning.checkpoint import Checkpoint
from engine.learning.examples import FIRST_MEASURED_PLY, PHASES, phase_of
from engine.learning.settings import FEWEST_MOVES, TrainingError
from engine.learning.split import split_of
from engine.mimic import check, leanings
from engine.mimic.caution import Hindsight, in_hindsight
from engine.mimic.context import CONTEXT, describe_side
from engine.mimic.fitting import Choice, fit_to_choices
from engine.mimic.glance import Glancer
from engine.mimic.glance_training import learn_glance
from engine.mimic.leanings import kinds_of
from engine.mimic.learner import Learner, grown_from, thawed
from engine.mimic.matching import compare
from engine.mimic.mind import Mind
from engine.mimic.model import EVALUATION, PEOPLE, Model, Temper, load_model, save_model
from engine.mimic.names import DEFAULT_MODEL
from engine.mimic.person import AGAINST_A_PERSON, AGAINST_A_PROGRAM, NOBODY, PERSON, read_person
from engine.mimic.reflection import Batch, stored
from engine.mimic.sides import Side, sides_of_people
from engine.parallel import open_executor
from engine.rules.record import Record
from engine.weights import load_weights

Progress = Callable[[int, int], None]

GAMES_OF_ONE_PERSON = 30
# Tuned on self-play, against people outside the test split. The cautions are fitted.
TEMPER = Temper(opening_sharpness=1.35, middlegame_sharpness=1.05, resolve=1.5)
# Sides that are read, shuffled together and learned from in one round.
_ROUND = 2000
_CHECK_SIDES, _MEASURED_SIDES = 700, 120
# Blunders are rare, so fewer sides than this say too little about caution.
_CAUTION_SIDES = 250
# How often the network is told who is playing. At temperature 0 it is not, and must still do well.
_KNOWN = {AGAINST_A_PERSON: 0.7, AGAINST_A_PROGRAM: 0.25}
# Books play most first moves, so a few of those are enough.
_BOOK_PLIES, _BOOK_SHARE = 10, 0.25


@dataclass(frozen=True)
class Lesson:
    """A side, with what was seen and who was playing at each of its turns."""

    side: Side
    glances: np.ndarray
    person: np.ndarray

    @classmethod
    def of(cls, model: Model, side: Side) -> "Lesson":
        glances = side.glances(Glancer(model.table, model.weights.evaluation))
        opponent = AGAINST_A_PROGRAM if side.opponent.program else AGAINST_A_PERSON
        return cls(side, glances, read_person(side.moves, glances, opponent))

    def person_as_told(self, generator: np.random.Generator) -> np.ndarray:
        told = self.person.copy()
        told[generator.random(len(told)) > _KNOWN.get(told["opponent"][0], 0)] = 0
        return told

    def batch(self, generator: np.random.Generator) -> Batch:
        contexts, told = np.zeros(len(self.glances), CONTEXT), self.person_as_told(generator)
        describe_side(Board().position, self.side.moves, self.glances, told, contexts)
        whole = Batch.of(self.glances, contexts, np.full(len(contexts), self.side.rating))
        return whole.part(
            (self.glances["ply"] >= _BOOK_PLIES) | (generator.random(len(told)) < _BOOK_SHARE)
        )


def train_mimic(
    records: Iterable[Record],
    out: Path,
    seed: int = 0,
    epochs: int = 1,
    on_progress: Progress = lambda done, total: None,
    sources: Sequence[str] = (),
    workers: int | None = None,
) -> Model:
    """From nothing, and from the training split's people alone, so that others can measure it."""
    sides = sides_of_people(records, GAMES_OF_ONE_PERSON, seed)
    sides = [side for side in sides if split_of(side.name) == "train"]
    run = _Run(sides, out, seed, epochs, sources, "")
    with open_executor(workers, threads=True) as executor:
        table, checkpoint = learn_glance(run.first_half, out, seed, executor, on_progress)
        weights = load_weights(EVALUATION)
        unfitted = np.zeros(check.SHAPE), np.zeros(leanings.SHAPE)
        base = Model(table, None, NOBODY, *unfitted, TEMPER, weights, "", {})
        model = run.save(run.learn(base, executor, on_progress))
    checkpoint.remove()
    return model


def fine_tune(
    records: Iterable[Record],
    out: Path,
    base: str | Path = DEFAULT_MODEL,
    seed: int = 0,
    on_progress: Progress = lambda done, total: None,
    sources: Sequence[str] = (),
    epochs: int = 1,
    workers: int | None = None,
    everyone: bool = False,
) -> Model:
    """Make a model more like the people in some games.

    Unless it is to learn from `everyone`, those outside the training split measure the change.
    """
    before, sides = load_model(base), sides_of_people(records, None, seed)
    taught = [side for side in sides if everyone or split_of(side.name) == "train"]
    held_out = [] if everyone else [side for side in sides if split_of(side.name) != "train"]
    run = _Run(taught, out, seed, epochs, sources, before.sha256)
    with open_executor(workers, threads=True) as executor:
        after = run.learn(before, executor, on_progress)
        measured = compare(before, after, held_out[:_MEASURED_SIDES], executor)
    return run.save(replace(after, metadata=after.metadata | measured))


class _Run:
    """The learning of reflection and the check, which goes on after an interruption."""

    def __init__(
        self,
        sides: list[Side],
        out: Path,
        seed: int,
        epochs: int,
        sources: Sequence[str],
        base: str,
    ) -> None:
        moves = sum(len(side.moves[side.colour :: 2]) for side in sides)
        if moves < FEWEST_MOVES:
            raise TrainingError(
                f"too few usable games: {moves} moves to learn from, and at least {FEWEST_MOVES} "
                "are needed. A game counts if a person played it, even and for 30 moves or more, "
                "and one name in five is held out"
            )
        digest = hashlib.sha256(
            repr([(each.record.moves, each.colour, each.rating) for each in sides]).encode()
        ).hexdigest()
        self._about = {
            "corpus": {"sources": list(sources), "sha256": digest},
            "settings": {"base_sha256": base, "epochs": epochs, "seed": seed},
            "training": {"players": len({side.name for side in sides}), "moves": moves},
        }
        kept_back = min(_CHECK_SIDES, len(sides) // 6)
        self._for_check, rest = sides[:kept_back], sides[kept_back:]
        # For the glance, so that reflection ends on games in which the glance is not too sure.
        self.first_half = rest[: len(rest) // 2]
        self._rounds = [
            rest[start : start + _ROUND] for start in range(0, len(rest), _ROUND)
        ] * epochs
        self._out, self._seed = out, seed
        self._checkpoint = Checkpoint(out, digest, self._about["settings"])

    def learn(self, base: Model, executor: Executor, on_progress: Progress) -> Model:
        generator = np.random.default_rng(self._seed)
        learner = Learner(
            thawed(base.reflection) if base.reflection else grown_from(base.table, generator)
        )
        state = self._checkpoint.restore(learner.arrays) or {"entropies": [], "people": []}
        first = len(state["entropies"])
        done = sum(map(len, self._rounds[:first]))
        total = sum(map(len, self._rounds)) + len(self._for_check)

        def lessons(sides: list[Side]) -> Iterator[Lesson]:
            nonlocal done
            for lesson in executor.map(partial(Lesson.of, base), sides):
                done += 1
                on_progress(done, total)
                yield lesson

        for number, sides in enumerate(self._rounds[first:], first):
            generator, batches = np.random.default_rng([self._seed, number]), []
            for lesson in lessons(sides):
                batches.append(lesson.batch(generator))
                state["people"].append(lesson.person[0].tolist())
            # The rates fall to 0, so that the last few moves leave no mark of their own.
            paces = (1 - number / len(self._rounds), 1 - (number + 1) / len(self._rounds))
            state["entropies"].append(learner.learn_all(Batch.joined(batches), paces, generator))
            self._checkpoint.save_if_due(state, learner.arrays)

        model = replace(
            base,
            reflection=stored(learner.network),
            people=people_to_play_as(np.array([*map(tuple, state["people"])], PERSON)),
            metadata=self._about | {"cross_entropy": state["entropies"]},
        )
        generator = np.random.default_rng(self._seed)
        return with_fitted_check(model, lessons(self._for_check), generator, len(self._for_check))

    def save(self, model: Model) -> Model:
        saved = save_model(self._out, model)
        self._checkpoint.remove()
        return saved


def people_to_play_as(people: np.ndarray) -> np.ndarray:
    """Those who played other people, if there are any."""
    among_people = people[people["opponent"] == AGAINST_A_PERSON]
    return (among_people if len(among_people) else people)[:PEOPLE]


def with_fitted_check(
    model: Model, lessons: Iterable[Lesson], generator: np.random.Generator, count: int
) -> Model:
    """With the check, caution and leanings that suit `count` sides, unseen by its networks."""
    choices = []
    hindsight: list[list[Hindsight]] = [[] for _ in PHASES]
    # In a record the person is read and not drawn, so their resolve needs no help.
    plain = replace(model, temper=model.temper._replace(resolve=1))
    for number, lesson in enumerate(lessons):
        for board, played, candidates in _considered(plain, lesson, generator):
            phase, moves = phase_of(board.ply), candidates.moves
            if played in moves:
                choices.append(
                    Choice(candidates, kinds_of(board, moves), phase, moves.index(played))
                )
            if number < _CAUTION_SIDES <= count:
                hindsight[phase].append(in_hindsight(board, candidates, played))
    return fit_to_choices(model, choices, hindsight)


def _considered(
    model: Model, lesson: Lesson, generator: np.random.Generator
) -> Iterator[tuple[Board, str, check.Candidates]]:
    side, told, board = lesson.side, lesson.person_as_told(generator), Board()
    mind = Mind(model, side.rating)
    for move in side.record.moves[: len(side.moves)]:
        if board.turn == side.colour and board.ply >= FIRST_MEASURED_PLY:
            person, dice = told[board.ply // 2 :], random.Random(board.key)
            if candidates := mind.candidates(board, person, dice, from_usi(move)):
                yield board, move, candidates
        board.push(move)
