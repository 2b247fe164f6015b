"""The report of `solve`, for reading."""

from collections.abc import Iterable, Iterator

from engine.theory.report import Json

_VALUES = {
    "value": "Value",
    "maxmin_pure": "Pure maxmin",
    "minmax_pure": "Pure minmax",
    "maxmin_behavioural": "Behavioural maxmin",
}


def as_text(report: Json) -> str:
    lines = [*(_heading(report)), *_values(report), *_strategies(report)]
    if given := report.get("given"):
        lines.append(f"The given strategies pay {_number(given['payoff'])}.")
        if "gap" in given:
            lines.append(
                f"They are {_number(given['gap'])} from equilibrium: a best reply gains "
                f"{_number(given['row_gain'])} for the row player, and "
                f"{_number(given['column_gain'])} for the column player."
            )
    if "polynomial" in report:
        lines.append(f"Expected payoff: {report['polynomial']['text']}")
    return "\n".join(lines)


def _heading(report: Json) -> Iterator[str]:
    if report["kind"] == "matrix":
        shape = f"{len(report['row_labels'])} × {len(report['column_labels'])}"
        yield f"A {shape} matrix of payoffs to the row player."
        return
    yield f"A tree of payoffs to {report['players'][0]}."
    for name, recall, proof in zip(
        report["players"], report["recall"], report["recall_proof"], strict=True
    ):
        yield f"{name} has {recall} recall" + (", and cannot tell these apart:" if proof else ".")
        for history in proof or ():
            words = (word if index % 2 else f"[{word}]" for index, word in enumerate(history))
            yield "  " + " ".join(words)


def _values(report: Json) -> Iterator[str]:
    for key, title in _VALUES.items():
        if report.get(key) is not None:
            yield f"{title}: {_number(report[key])}"
        elif key in report:
            yield f"{title}: not known, as {report['not_computed'][key]}"
    if "method" in report:
        lower, upper = _number(report["lower"]), _number(report["upper"])
        yield f"  at least {lower} and at most {upper}, by {report['method']}"


def _strategies(report: Json) -> Iterator[str]:
    for side in ("row", "column"):
        if side in report:
            mix = _mix(zip(report[f"{side}_labels"], report[side], strict=True))
            yield f"{side.capitalize()} player: {mix}"
    for name, strategy in zip(
        report.get("players", ()), report.get("strategies", ()), strict=False
    ):
        if strategy:
            yield f"{name} plays:"
            for infoset, actions in strategy.items():
                yield f"  [{infoset}] {_mix(actions.items())}"


def _mix(shares: Iterable[tuple[str, float]]) -> str:
    return ", ".join(f"{label} {share:.4g}" for label, share in shares if share > 1e-12)


def _number(value: float) -> str:
    return f"{value:.7g}" if abs(value) < 10 else f"{value:.6f}".rstrip("0").rstrip(".")
