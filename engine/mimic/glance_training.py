"""Learning the glance's table from nothing."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, Future
from pathlib import Path

import numpy as np

from engine.learning.checkpoint import Checkpoint
from engine.learning.examples import EXAMPLE, Examples
from engine.mimic.describing import describe_examples
from engine.mimic.model import EVALUATION
from engine.mimic.network import Described, Network
from engine.mimic.sides import Side
from engine.parallel import available_cores
from engine.weights import load_weights

_BATCH = 1000
_FIRST_RATE = 0.02


def learn_glance(
    sides: Sequence[Side],
    out: Path,
    seed: int,
    executor: Executor,
    on_progress: Callable[[int, int], None],
) -> tuple[np.ndarray, Checkpoint]:
    """The table, and a checkpoint beside `out` for the caller to remove when all is done."""
    generator = np.random.default_rng(seed)
    examples = _examples_of(sides).sample(None, generator)
    batches = [examples[start : start + _BATCH] for start in range(0, len(examples), _BATCH)]

    checkpoint = Checkpoint(out.with_name(f"{out.name}.glance"), examples.digest(), seed)
    network = Network.start(generator)
    done = checkpoint.restore(network._asdict()).get("done", 0)
    for batch in _described(executor, batches[done:]):
        # The rate falls to 0, so that the last few batches leave no mark of their own.
        network.learn(batch, _FIRST_RATE * (1 - done / len(batches)))
        done += 1
        checkpoint.save_if_due({"done": done}, network._asdict())
        on_progress(done, len(batches))
    return network.rounded_table(), checkpoint


def _examples_of(sides: Sequence[Side]) -> Examples:
    games = [side.moves for side in sides]
    starts = np.cumsum([0, *map(len, games)])
    rows = [
        (starts[number], ply, side.rating, number)
        for number, side in enumerate(sides)
        for ply in range(side.colour, len(games[number]), 2)
    ]
    return Examples(np.concatenate(games), np.array(rows, EXAMPLE))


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
