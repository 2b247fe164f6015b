from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice

from django.utils.translation import gettext as _

from survey.domain.errors import ConflictError, DomainError

MOST_FAULTS = 20
LONGEST_NAME = 80
LONGEST_CAUSE = 200


class InvalidFieldsError(DomainError):
    """Names and causes may quote the request, so they are cut short."""

    def __init__(self, fields: dict[str, str]) -> None:
        first = islice(fields.items(), MOST_FAULTS)
        self.fields = {name[:LONGEST_NAME]: cause[:LONGEST_CAUSE] for name, cause in first}
        super().__init__(" ".join(f"{name}: {cause}" for name, cause in self.fields.items()))


class NoSuchGameError(DomainError):
    def __init__(self) -> None:
        super().__init__(_("There is no such game."))


class OutOfTurnError(ConflictError):
    def __init__(self) -> None:
        super().__init__(_("This is not the page that you have reached."))


class AlreadyAnsweredError(ConflictError):
    def __init__(self) -> None:
        super().__init__(_("This page was already submitted, and that answer stands."))


@contextmanager
def blaming(field: str) -> Iterator[None]:
    try:
        yield
    except DomainError as error:
        raise InvalidFieldsError({field: str(error)}) from None
