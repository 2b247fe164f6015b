"""Storing what a coder chose, or what an owner settled on."""

from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from survey.domain.coding.codebook import Codebook
from survey.domain.coding.texts import Text
from survey.domain.errors import DomainError
from survey.models import Coder, Coding, Study


def code(coder: Coder, text: Text, chosen: Collection[str], saw_suggestions: bool) -> None:
    _store(coder.study, coder, text, chosen, saw_suggestions)


def settle(study: Study, text: Text, chosen: Collection[str]) -> None:
    """The owner's last word, which overrules coders and suggestions but changes neither."""
    _store(study, None, text, chosen, saw_suggestions=True)


def unsettle(study: Study, text: Text) -> None:
    study.codings.filter(coder=None, **_about(text)).delete()


def _about(text: Text) -> dict[str, Any]:
    return {"rating_id": text.rating_id, "answer_id": text.answer_id}


@transaction.atomic
def _store(
    study: Study, coder: Coder | None, text: Text, chosen: Collection[str], saw_suggestions: bool
) -> None:
    codebook = Codebook(study)
    offered = [category.key for category in codebook.active(text.kind)]
    if not set(chosen) <= set(offered):
        raise DomainError(_("The codebook has changed. Please choose the categories again."))
    coding, _created = Coding.objects.select_for_update().get_or_create(
        study=study, coder=coder, **_about(text)
    )
    # Codes of retired and merged categories are kept, for the day when those are restored.
    kept = [
        key
        for key in coding.categories
        if codebook.successor(key) in chosen or codebook.successor(key) not in offered
    ]
    added = set(chosen) - {codebook.successor(key) for key in kept}
    coding.categories = sorted({*kept, *added})
    coding.offered = sorted({*coding.offered, *offered})
    coding.saw_suggestions |= saw_suggestions
    coding.save()
