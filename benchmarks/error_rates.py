"""False positives, coverage and power of an engine's comparison with the human games.

    python -m benchmarks.error_rates [--layouts N]

Seeded, so the figures in docs/statistics.md come out the same on any machine.
"""

import argparse
from dataclasses import dataclass

import numpy as np
from scipy import stats

from survey.analysis.crossed import Panel, half_width, two_sided_p
from survey.analysis.simulation import Variances, deviations, layout, on_the_scale

REPLICATES_A_LAYOUT = 200
ENGINE_MINUS_HUMAN = {"engine": 1, "human": -1}
# Before rounding to the scale, which shrinks it to about 0.9 of a point.
TRUE_DIFFERENCE = 1.0


@dataclass(frozen=True)
class Design:
    professionals: int
    amateurs: int
    games: int
    subset: int | None = None
    missing: float = 0.0


DESIGNS = {
    "The paper's: 11 raters, 5 games a condition": Design(5, 6, 5),
    "The same, 15% missing": Design(5, 6, 5, missing=0.15),
    "Subsets: 11 raters, 5 of 15 games": Design(5, 6, 15, subset=5),
    "Subsets: 40 raters, 5 of 30 games": Design(20, 20, 30, subset=5),
    "Subsets: 40 raters, 2 of 30 games": Design(20, 20, 30, subset=2),
    "Subsets: 40 raters, 1 of 10 games": Design(20, 20, 10, subset=1),
    "40 raters, all of 30 games": Design(20, 20, 30),
}


def simulate(design: Design, layouts: int, difference: float) -> dict[str, float]:
    """How often each test rejects, and how often the interval holds the truth."""
    rng = np.random.default_rng(0)
    variances = Variances()
    truth = _difference_on_the_scale(difference, variances)
    crossed, plain, covered = [], [], []
    for _ in range(layouts):
        raters = {"professional": design.professionals, "amateur": design.amateurs}
        rated = layout(raters, dict.fromkeys(ENGINE_MINUS_HUMAN, design.games), design.subset, rng)
        rated = rated[rng.random(len(rated)) >= design.missing]
        is_human = (rated["condition"] == "human").to_numpy()
        centre = 3 + difference * (is_human[:, None] - 0.5)
        scores = on_the_scale(centre + deviations(rated, variances, REPLICATES_A_LAYOUT, rng))
        panel = Panel(rated, scores)
        value, variance, df = panel.replicates(panel.shares(ENGINE_MINUS_HUMAN), ENGINE_MINUS_HUMAN)
        crossed.append(two_sided_p(value / variance**0.5, df) < 0.05)
        covered.append(np.abs(value - truth) <= half_width(variance**0.5, df, 0.95))
        plain.append(stats.ttest_ind(scores[is_human], scores[~is_human]).pvalue < 0.05)
    shares = {"crossed": crossed, "plain": plain, "covered": covered}
    return {name: float(np.mean(outcomes)) for name, outcomes in shares.items()}


def _difference_on_the_scale(difference: float, v: Variances) -> float:
    spread = (v.rater + v.game + v.rater_by_condition + v.residual) ** 0.5
    cuts = np.array([1.5, 2.5, 3.5, 4.5])
    engine, human = (stats.norm.sf(cuts, 3 + side * difference / 2, spread) for side in (-1, 1))
    return float(engine.sum() - human.sum())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--layouts", type=int, default=100)
    layouts = parser.parse_args().layouts
    print(f"{layouts * REPLICATES_A_LAYOUT:,} studies a cell")
    print("| Design | False positives | t-test's | Coverage | Power | t-test's |")
    print("|---|---|---|---|---|---|")
    for name, design in DESIGNS.items():
        null, real = simulate(design, layouts, 0), simulate(design, layouts, TRUE_DIFFERENCE)
        coverage = min(null["covered"], real["covered"])
        cells = [null["crossed"], null["plain"], coverage, real["crossed"], real["plain"]]
        print(f"| {name} | " + " | ".join(f"{cell:.1%}" for cell in cells) + " |", flush=True)


if __name__ == "__main__":
    main()
