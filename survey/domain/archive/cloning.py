"""A study as the draft of another."""

from django.contrib.auth.models import User

from survey.domain.archive.building import StudyBuilder
from survey.domain.archive.dumping import dump_study
from survey.domain.study import log
from survey.domain.study.lifecycle import check_new_slug
from survey.models import LogEntry, Study


def clone_study(
    study: Study, slug: str, name: str, owner: User | None, simulated: bool = False
) -> Study:
    """A draft with the same design, games and codebook, and no participants.

    A copy for simulated raters does without the games that are only in the pool.
    """
    check_new_slug(slug)
    with StudyBuilder() as builder:
        for table, rows in dump_study(study, responses=False, pool=not simulated):
            builder.add(table, rows)
        clone = builder.finish(slug, owner, name=name, simulated=simulated)
    log.record(clone, owner, LogEntry.Action.CLONED, study.slug)
    return clone
