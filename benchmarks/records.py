"""Reading a corpus, against python-shogi: `python -m benchmarks.records GAMES.csa.gz`.

We unpack, decode, split, parse and check every move. python-shogi is handed each game as text,
and checks nothing. The two take turns, and each is given its best CPU time.
"""

import argparse
import gzip
import sys
import time
from collections.abc import Callable
from pathlib import Path

import shogi.CSA

from engine.records import read_records


def timed(count_moves: Callable[[], int]) -> tuple[float, int]:
    started = time.process_time()
    moves = count_moves()
    return time.process_time() - started, moves


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="CSA games separated by /, gzipped")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    games = gzip.decompress(options.corpus.read_bytes()).decode().split("\n/\n")

    def ours() -> int:
        return sum(len(record.moves) for record in read_records(options.corpus))

    def theirs() -> int:
        return sum(len(shogi.CSA.Parser.parse_str(game)[0]["moves"]) for game in games)

    ours()  # Loads the compiled rules, compiling them if need be.
    rounds = [(timed(ours), timed(theirs)) for _ in range(options.rounds)]
    (our_seconds, moves), (their_seconds, their_moves) = map(min, zip(*rounds, strict=True))
    if moves != their_moves:
        sys.exit(f"We read {moves:,} moves, and python-shogi {their_moves:,}.")
    print(f"{len(games):,} games, {moves:,} moves")
    for name, seconds in (("shogi-turing", our_seconds), ("python-shogi", their_seconds)):
        print(f"{name}: {seconds:5.2f} s, {len(games) / seconds:6,.0f} games a second")
    print(f"Ratio: {their_seconds / our_seconds:.1f}")


if __name__ == "__main__":
    main()
