"""The one lock on a study, which keeps a draft from opening while it changes."""

from django.utils.translation import gettext as _

from survey.domain.errors import ConflictError
from survey.models import Study


def lock_study(study: Study) -> Study:
    """The study as it is now, which nobody else can change until the transaction ends."""
    # Without `no_key`, PostgreSQL would also hold up every new row that refers to the study.
    return Study.objects.select_for_update(no_key=True).get(pk=study.pk)


def check_draft(study: Study) -> None:
    if not study.is_draft:
        raise ConflictError(
            _("The design was frozen when the study opened. Clone the study to change it.")
        )


def lock_draft(study: Study) -> Study:
    """Lock a study that is still a draft, and end any preview of the design that it had."""
    locked = lock_study(study)
    check_draft(locked)
    locked.participants.filter(preview=True).delete()
    return locked
