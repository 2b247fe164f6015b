"""What an import costs participants: `python -m benchmarks.importing GAMES`.

One participant after another rates the demo's games without pauses, first on an idle site and
then for as long as its worker imports the file GAMES, which should hold thousands of games.
"""

import argparse
import sqlite3
import statistics
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from tests.serving import Rater, Site

GAMES = 20
IDLE_PARTICIPANTS = 25
MOST_PARTICIPANTS = 1000
START_IMPORT = """
from django.core.files import File
from survey.domain.games.importing import start_import
from survey.domain.study.sources import PEOPLE
from survey.domain.study.lifecycle import create_study
study = create_study("pool", "Pool", None)
start_import(study, [File(open({path!r}, "rb"), "games")], None, PEOPLE)
"""


def take_part(rater: Rater) -> Iterator[float]:
    rater.begin()
    for position in range(1, GAMES + 1):
        started = time.perf_counter()
        rater.rate(position, 3, "")
        yield time.perf_counter() - started
    rater.connection.close()


def job_progress(site: Site) -> tuple[str, int]:
    with closing(sqlite3.connect(site.home / "db.sqlite3")) as database:
        return database.execute("SELECT state, done FROM survey_job").fetchone()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("games", type=Path)
    path = str(parser.parse_args().games.resolve(strict=True))
    with tempfile.TemporaryDirectory() as folder, Site(folder) as site:
        raters = site.start().invite(MOST_PARTICIPANTS)
        idle = [wait for _ in range(IDLE_PARTICIPANTS) for wait in take_part(raters.pop())]
        site.run("shell", "-c", START_IMPORT.format(path=path)).check_returncode()
        started, busy = time.perf_counter(), []
        while raters and job_progress(site)[0] in ("queued", "running"):
            busy += take_part(raters.pop())
        seconds, (state, done) = time.perf_counter() - started, job_progress(site)

    print(f"Import ({state}): {done} games in {seconds:.0f} s")
    for name, waits in (("idle", idle), ("importing", busy)):
        median, slowest = 1000 * statistics.median(waits), 1000 * max(waits)
        print(f"{name:10} {len(waits):6} ratings, median {median:.0f} ms, slowest {slowest:.0f} ms")
    print(f"Ratio of the medians: {statistics.median(busy) / statistics.median(idle):.2f}")


if __name__ == "__main__":
    main()
