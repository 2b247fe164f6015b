"""Self-play on every core, against one core: `python -m benchmarks.selfplay`.

It times the whole command, the start of its workers included, and checks that the games are equal.
"""

import argparse
import subprocess
import sys
import time

from engine.parallel import available_cores


def run(player: str, games: int, workers: int) -> tuple[float, bytes]:
    command = [sys.executable, "-m", "engine", "selfplay", "--player", player]
    command += ["--games", str(games), "--seed", "1", "--workers", str(workers)]
    started = time.perf_counter()
    output = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return time.perf_counter() - started, output


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--player", default="proposed")
    parser.add_argument("--games", type=int, default=300)
    parser.add_argument("--workers", type=int, default=available_cores())
    options = parser.parse_args()

    run(options.player, 1, 1)  # Compiles, if need be.
    alone, expected = run(options.player, options.games, 1)
    together, games = run(options.player, options.games, options.workers)
    if games != expected:
        sys.exit("The games depend on the number of workers.")
    for workers, seconds in ((1, alone), (options.workers, together)):
        print(f"workers={workers}: {seconds:6.1f} s, {options.games / seconds:.2f} games a second")
    print(f"Speed-up: {alone / together:.2f}")


if __name__ == "__main__":
    main()
