"""How long a participant's answer takes while two researchers read results, beside a release.

    git worktree add ../released d31d673
    python -m benchmarks.responsiveness ../released

Both versions serve the same studies, of 220 and 22,000 simulated ratings, on 127.0.0.1.
The participants answer in a third.
"""

import argparse
import re
import shutil
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from http.cookies import SimpleCookie
from pathlib import Path
from urllib.parse import urlencode

from benchmarks.results_speed import PAGES, fill, read_reasons, run_in
from tests.serving import Rater, Site, request

SMALL, LARGE = 11, 1100
RATERS, GAMES = 15, 20
# A person takes this long from the server's start to the first page of results.
SETTLING_SECONDS = 10
PAUSE_SECONDS = 0.05
# Of the account in tests/factories.py, which cannot be imported without Django.
PASSWORD = "a password for tests"


class Researcher:
    def __init__(self, port: int) -> None:
        self.port, secret = port, "a" * 32
        form = {"username": "researcher", "password": PASSWORD, "csrfmiddlewaretoken": secret}
        headers = {
            "Cookie": f"csrftoken={secret}",
            "Content-Type": "application/x-www-form-urlencoded",
        }
        reply = request(port, "POST", "/login/", urlencode(form), headers)[1]
        session = SimpleCookie("; ".join(reply.get_all("Set-Cookie")))["sessionid"].value
        self.headers = {"Cookie": f"sessionid={session}"}

    def get(self, path: str) -> str:
        status, _, text = request(self.port, "GET", path, headers=self.headers)
        assert status == 200, (path, status)
        return text

    def open(self, raters: int, page: str) -> None:
        """With its figures, which a browser asks for all at once."""
        text = self.get(f"/dashboard/studies/raters-{raters}/{page}")
        with ThreadPoolExecutor(6) as browser:
            list(browser.map(self.get, re.findall(r'<img src="([^"]*/figures/[^"]*)"', text)))

    def read_until(self, over: threading.Event) -> None:
        while not over.is_set():
            for page in PAGES.values():
                if not over.is_set():
                    self.open(LARGE, page)


def time_ratings(raters: Sequence[Rater]) -> list[float]:
    seconds = []
    for rater in raters:
        for position in range(1, GAMES + 1):
            start = time.perf_counter()
            rater.call("PUT", f"games/{position}/rating", {"score": 3, "reason": "A blunder."})
            seconds.append(time.perf_counter() - start)
            time.sleep(PAUSE_SECONDS)
    return seconds


def measure(checkout: Path, folder: Path) -> list[float]:
    program = [sys.executable, str(checkout / "manage.py")]
    with Site(folder, program, PYTHONPATH=str(checkout)) as site:
        site.start()
        time.sleep(SETTLING_SECONDS)
        researchers = [Researcher(site.port), Researcher(site.port)]
        start = time.perf_counter()
        researchers[0].get(f"/dashboard/studies/raters-{SMALL}/results/")
        first_page = time.perf_counter() - start

        raters = site.invite(2 * RATERS)
        for rater in raters:
            rater.begin()
        idle = time_ratings(raters[:RATERS])
        over = threading.Event()
        with ThreadPoolExecutor() as pool:
            reading = [pool.submit(each.read_until, over) for each in researchers]
            try:
                busy = time_ratings(raters[RATERS:])
            finally:
                over.set()
        for future in reading:
            future.result()
    median, slow = statistics.median(idle), statistics.quantiles(busy, n=100)[98]
    return [first_page, median, slow, slow / median]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("released", type=Path, help="a checkout of the first release")
    released, ours = parser.parse_args().released.resolve(), Path(__file__).resolve().parents[1]
    with tempfile.TemporaryDirectory() as folder:
        old, new = Path(folder, "old"), Path(folder, "new")
        run_in(fill, released, old / "home", [SMALL, LARGE])
        shutil.copytree(old, new)
        run_in(read_reasons, ours, new / "home", [SMALL, LARGE])
        now, before = measure(ours, new), measure(released, old)
    names = (
        "The first page of results after a start, s",
        "A rating on the idle site, median, s",
        "A rating while two researchers read, 99th percentile, s",
        "The ratio of those two",
    )
    print("| | Now | Released |\n|---|---|---|")
    for name, figures in zip(names, zip(now, before, strict=True), strict=True):
        print(f"| {name} | {figures[0]:.3g} | {figures[1]:.3g} |")


if __name__ == "__main__":
    main()
