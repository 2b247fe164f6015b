"""How the results page and the export scale: `python -m benchmarks.results_scaling`.

Two studies of 20 games are filled by 200 and by 2,000 simulated raters, and every reason is made
distinct, so that nothing remembered about one text helps with another. Times are CPU seconds.
"""

from __future__ import annotations

import os
import re
import tempfile
import time
from collections.abc import Callable
from typing import TYPE_CHECKING

import psutil

if TYPE_CHECKING:
    from django.contrib.auth.models import User
    from django.test import Client

    from survey.models import Study

RATERS = (200, 2000)
MEGABYTE = 2**20


def fill(owner: User, slug: str, raters: int) -> Study:
    from django.db import transaction
    from django.db.models import CharField, F, Value
    from django.db.models.functions import Cast, Concat

    from survey.domain.results.simulated import SimulatedPanel
    from survey.models import Rating
    from tests.factories import make_study

    study = make_study(owner, slug, simulated=True)
    panel, groups = SimulatedPanel(study, seed=raters), list(study.groups.all())
    with transaction.atomic():
        for number in range(raters):
            panel.add_rater(groups[number % len(groups)])
    distinct = Concat(
        F("reason"), Value(" ("), Cast("id", CharField()), Value(")"), output_field=CharField()
    )
    Rating.objects.filter(trial__participant__study=study).update(reason=distinct)
    return study


def view_results(client: Client, study: Study) -> None:
    """The main page and its figures, as a browser fetches them."""
    page = client.get(f"/dashboard/studies/{study.slug}/results/").text
    figures = re.findall(r'<img src="([^"]*/figures/[^"]*)"', page)
    assert len(figures) == 4
    assert all(b"<svg" in client.get(figure).content for figure in figures)


def export(client: Client, study: Study) -> dict[str, float]:
    """Every CSV file and game as one zip, with memory read each time that a piece is sent."""
    process = psutil.Process()
    start = time.process_time()
    response = client.get(f"/dashboard/studies/{study.slug}/exports/data.zip")
    resident = max(process.memory_info().rss for _chunk in response)
    return {
        "Export, s": time.process_time() - start,
        "Export, the process's peak memory, MB": resident / MEGABYTE,
    }


def cpu_seconds(task: Callable[..., None], *arguments: object) -> float:
    start = time.process_time()
    task(*arguments)
    return time.process_time() - start


def measure() -> None:
    from django.core.management import call_command
    from django.test import Client

    from tests.factories import make_researcher

    call_command("migrate", verbosity=0)
    owner, client = make_researcher(), Client(headers={"host": "127.0.0.1"})
    client.force_login(owner)
    warm_up = fill(owner, "warm-up", 4)
    view_results(client, warm_up)
    export(client, warm_up)

    studies = [fill(owner, f"raters-{raters}", raters) for raters in RATERS]
    print("| Ratings | " + " | ".join(f"{raters * 20:,}" for raters in RATERS) + " | Ratio |")
    print("|---|---|---|---|")
    # Exports come first, before the pages have enlarged the process or cached any suggestion.
    small, large = figures = [export(client, study) for study in studies]
    for study, measured in zip(studies, figures, strict=True):
        for view in ("first view", "later views"):
            measured[f"Results page, {view}, s"] = cpu_seconds(view_results, client, study)
    for name in small:
        ratio = large[name] / small[name]
        print(f"| {name} | {small[name]:.1f} | {large[name]:.1f} | {ratio:.1f} |")


def main() -> None:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ.pop("DATABASE_URL", None)
        os.environ |= {"SHOGI_TURING_HOME": home, "DJANGO_SETTINGS_MODULE": "survey.settings"}
        import django

        django.setup()
        measure()


if __name__ == "__main__":
    main()
