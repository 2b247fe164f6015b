"""Reading uploaded files and pasted text into a study."""

import secrets
import shutil
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

from django.core.files import File
from django.utils.translation import gettext as _

from engine.errors import EngineError
from engine.records import read_bytes
from engine.rules.record import Record
from survey.domain import jobs
from survey.domain.errors import DomainError
from survey.domain.games import selection, storing
from survey.domain.jobs.running import inputs_folder
from survey.domain.study.lock import check_draft
from survey.models import Condition, Game, Job, Study

MOST_MEGABYTES = 200
# All are counted, but a report of thousands of lines helps nobody.
MOST_LISTED = 200


def start_import(study: Study, files: Sequence[File], condition: Condition | None) -> Job:
    check_draft(study)
    if sum(file.size for file in files) > MOST_MEGABYTES * 2**20:
        raise DomainError(_("Upload at most %d MB at a time. A zip is smaller.") % MOST_MEGABYTES)
    names = [storing.storable(file.name or "") for file in files]
    inputs = secrets.token_hex(8)
    inputs_folder(inputs).mkdir(parents=True)
    # Saved by number: a name from the browser never becomes a path.
    for number, file in enumerate(files):
        with (inputs_folder(inputs) / str(number)).open("wb") as saved:
            shutil.copyfileobj(file, saved)
    subject = names[0] if len(names) == 1 else f"{names[0]} (+{len(names) - 1})"
    key = condition.key if condition else None
    return jobs.submit(study, Job.Kind.IMPORT, subject, inputs=inputs, names=names, condition=key)


def read_uploads(run: jobs.Run) -> None:
    """Store the games in batches. After an interruption, pass over those already dealt with."""
    job = run.job
    key = job.parameters["condition"]
    condition = storing.condition_of(job.study, key) if key else None
    empty = {"added": 0, "duplicates": 0, "skipped": 0, "repeats": [], "faults": []}
    job.result = empty | job.result
    for batch in storing.batches(islice(_entries(job), job.done, None)):
        games = [game for entry in batch if (game := _build(entry, condition, job.result))]
        with run.checkpoint():
            _tally(job.result, storing.insert_games(job.study, games))
            job.done += len(batch)
    # A few games are surely meant to be rated; from many, the researcher will draw a sample.
    if condition and 0 < job.result["added"] <= selection.lacking(condition):
        selection.fill_plan(condition, selection.added_by(job))


def _entries(job: Job) -> Iterator[Record | EngineError]:
    """Each game, or why it cannot be read, in the same order every time."""
    for number, name in enumerate(job.parameters["names"]):
        try:
            data = (inputs_folder(job.parameters["inputs"]) / str(number)).read_bytes()
        except FileNotFoundError:
            raise DomainError(_("The server no longer has “%s”. Upload it again.") % name) from None
        faults: list[EngineError] = []
        try:
            for record in read_bytes(data, name, on_skip=faults.append):
                yield from faults
                faults.clear()
                yield record
        except EngineError as error:
            faults.append(error)
        yield from faults


def _build(
    entry: Record | EngineError, condition: Condition | None, result: dict[str, Any]
) -> Game | None:
    if isinstance(entry, EngineError):
        fault = str(entry)
    elif not entry.moves:
        fault = f"{entry.source}: {_('The record has no moves.')}"
    else:
        try:
            return storing.build_game(entry, condition)
        except DomainError as error:
            fault = f"{entry.source}: {error}"
    result["skipped"] += 1
    if len(result["faults"]) < MOST_LISTED:
        result["faults"].append(storing.storable(fault))
    return None


def _tally(result: dict[str, Any], stored: storing.Stored) -> None:
    storing.count_stored(result, stored)
    repeats = [{"source": game.source, "number": number} for game, number in stored.duplicates]
    result["repeats"] = (result["repeats"] + repeats)[:MOST_LISTED]
