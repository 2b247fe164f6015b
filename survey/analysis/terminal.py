"""The results as plain text."""

import io
from collections.abc import Sequence

from rich import box, table
from rich.console import Console

from survey.analysis.blocks import Cell, Table, Text
from survey.analysis.results import Results
from survey.analysis.sections import SECTIONS

WIDTH = 140


def as_text(results: Results) -> str:
    """The main results and the further tests. The tables of single games are left to the site."""
    file = io.StringIO()
    console = Console(file=file, width=WIDTH, markup=False, emoji=False, highlight=False)
    for notice in results.data.notices:
        console.print(notice)
    for section in SECTIONS:
        if section.needs_study or section.page not in ("summary", "tests"):
            continue
        if blocks := list(section.blocks(results)):
            console.print(f"\n{section.title}\n{'=' * len(section.title)}")
        for block in blocks:
            if isinstance(block, Text):
                console.print(block.text)
            elif isinstance(block, Table):
                console.print(_drawn(block))
    return "\n".join(line.rstrip() for line in file.getvalue().strip().splitlines())


def _drawn(block: Table) -> table.Table:
    drawn = table.Table(title=block.caption or None, title_justify="left", box=box.SIMPLE_HEAD)
    for index, heading in enumerate(_texts(block.columns)):
        drawn.add_column(
            heading, justify="left" if index < block.labels else "right", overflow="fold"
        )
    for row in block.rows:
        drawn.add_row(*_texts(row))
    return drawn


def _texts(cells: Sequence[str | Cell]) -> list[str]:
    given = (Cell(cell) if isinstance(cell, str) else cell for cell in cells)
    return [text for cell in given for text in (cell.text, *[""] * (cell.span - 1))]
