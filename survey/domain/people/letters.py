"""The letters by which raters are quoted. One that was given is never given again."""

from string import ascii_uppercase

from django.db import transaction

from survey.domain.study.lock import lock_study
from survey.models import Participant, Study

PROFESSIONAL = "professional"


def letter(groups: list[str], group: str, number: int) -> str:
    """The paper's names: a, b, … for professionals and A, B, … for amateurs.

    Further groups get A2, B2, …, then A3, B3, ….
    """
    letters = ""
    while number:
        number, digit = divmod(number - 1, len(ascii_uppercase))
        letters = ascii_uppercase[digit] + letters
    if group == PROFESSIONAL:
        return letters.lower()
    place = [other for other in groups if other != PROFESSIONAL].index(group) + 1
    return f"{letters}{place}" if place > 1 else letters


def next_letter(participant: Participant) -> str:
    """The next of their group's letters. The caller saves it, in the same transaction."""
    return _take(participant.study, [participant.group.key])[0]


@transaction.atomic
def give_missing_letters(study: Study) -> None:
    """To raters who were stored without consenting here, in the order of their numbers."""
    raters = study.participants.filter(letter="", preview=False, withdrawn_at=None)
    waiting = list(raters.exclude(step=Participant.Step.CONSENT).select_related("group"))
    letters = _take(study, [rater.group.key for rater in waiting])
    for rater, given in zip(waiting, letters, strict=True):
        rater.letter = given
    Participant.objects.bulk_update(waiting, ["letter"], batch_size=500)


def _take(study: Study, groups: list[str]) -> list[str]:
    study.letters_given = given = lock_study(study).letters_given
    keys = list(study.groups.values_list("key", flat=True))
    letters = []
    for group in groups:
        given[group] = given.get(group, 0) + 1
        letters.append(letter(keys, group, given[group]))
    study.save(update_fields=["letters_given"])
    return letters
