"""Learning the mimic: first the network, then the check on moves that the network has not seen."""

import random
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from functools import partial
from pathlib import Path

import numpy as np

from engine.core.moves import from_usi
from engine.core.searcher import Searcher
from engine.learning.checkpoint import Checkpoint
from engine.learning.examples import Examples, select_examples
from engine.learning.settings import FEWEST_MOVES
from engine.mimic.check import Candidates, fit_check, read_candidates
from engine.mimic.describing import describe_examples
from engine.mimic.glance import Glancer
from engine.mimic.model import EVALUATION, Model, load_model, save_model
from engine.mimic.network import Described, Network
from engine.parallel import available_cores, open_executor
from engine.rules.record import Record
from engine.weights import load_weights

CAP = 3000
_BATCH = 1000
_FIRST_RATE = 0.02
_CHECK_MOVES = 24_000


def train_mimic(
    records: Iterable[Record],
    out: Path,
    seed: int = 0,
    epochs: int = 1,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
    sources: Sequence[str] = (),
    workers: int | None = None,
) -> Model:
    generator = np.random.default_rng(seed)
    selection = select_examples(records, lambda player: not player.program, CAP, generator)
    examples = selection.examples["train"].sample(None, generator)
    selection.require(len(examples), FEWEST_MOVES)
    kept_back = min(_CHECK_MOVES, len(examples) // 10)
    for_check, for_network = examples[:kept_back], examples[kept_back:]
    batches = _batches(for_network) * epochs

    checkpoint = Checkpoint(out, examples.digest(), seed, epochs)
    network = Network.start(generator)
    entropies: list[float] = checkpoint.restore(network._asdict()).get("entropies", [])
    total = len(batches) + len(_batches(for_check))
    with open_executor(workers, threads=True) as executor:
        for batch in _described(executor, batches[len(entropies) :]):
            # The rate falls to 0, so that the last few batches leave no mark of their own.
            rate = _FIRST_RATE * (1 - len(entropies) / len(batches))
            entropies.append(network.learn(batch, rate) / len(batch.played))
            checkpoint.save_if_due({"entropies": entropies}, network._asdict())
            on_progress(len(entropies), total)

        table = network.rounded_table()
        choices: list[tuple[Candidates, int]] = []
        for done, read in enumerate(executor.map(partial(_choices, table), _batches(for_check)), 1):
            choices += read
            on_progress(len(batches) + done, total)

    curve = [float(part.mean()) for part in np.array_split(entropies, min(len(entropies), 20))]
    about = {
        "corpus": {"sources": list(sources), "games": selection.games, "sha256": examples.digest()},
        "settings": {"cap": CAP, "epochs": epochs, "seed": seed},
        "training": {"players": selection.players["train"], "moves": len(examples)},
        "cross_entropy": curve,
    }
    save_model(out, table, fit_check(choices), about)
    checkpoint.remove()
    return load_model(out)


def _batches(examples: Examples) -> list[Examples]:
    return [examples[start : start + _BATCH] for start in range(0, len(examples), _BATCH)]


def _described(executor: Executor, batches: list[Examples]) -> Iterator[Described]:
    """In order, with only a few waiting: all of them would fill tens of gigabytes."""
    evaluation = load_weights(EVALUATION).evaluation
    waiting: deque[Future[Described]] = deque()
    for batch in batches:
        waiting.append(executor.submit(describe_examples, batch, evaluation))
        if len(waiting) > available_cores():
            yield waiting.popleft().result()
    for future in waiting:
        yield future.result()


def _choices(table: np.ndarray, examples: Examples) -> list[tuple[Candidates, int]]:
    evaluation = load_weights(EVALUATION).evaluation
    searcher, choices = Searcher(evaluation), []
    for board, played, rating in examples:
        glancer = Glancer(table, evaluation, rating)
        glance = glancer.glance(board, random.Random(board.key), from_usi(played))
        choices.append((read_candidates(searcher, board, rating, glance), int(glance["played"])))
    return choices
