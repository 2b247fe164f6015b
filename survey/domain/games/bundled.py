"""The games between amateurs that come with the product. fixtures/README.md says whose they are."""

from collections.abc import Sequence

from django.conf import settings
from django.core.files import File
from django.core.files.base import ContentFile
from django.db import transaction

from survey.domain.games.importing import start_import
from survey.domain.games.selection import BUNDLED_AMATEURS
from survey.domain.study.sources import PEOPLE, condition_for
from survey.models import HUMAN, Job, Study

WARS, DOJO = f"{BUNDLED_AMATEURS}wars.csa", f"{BUNDLED_AMATEURS}dojo.csa"


def bundled_files(names: Sequence[str] = (WARS, DOJO)) -> list[File]:
    """Named from the package down, so that no export shows where it is installed."""
    return [ContentFile((settings.ASSETS / name).read_bytes(), name) for name in names]


@transaction.atomic
def start_adding_bundled(study: Study) -> Job:
    return start_import(study, bundled_files(), condition_for(study, HUMAN, PEOPLE))
