from collections.abc import Iterator
from contextlib import contextmanager

from django.utils.translation import gettext as _

from survey.domain.errors import ConflictError, DomainError


class InvalidFieldsError(DomainError):
    def __init__(self, fields: dict[str, str]) -> None:
        super().__init__(" ".join(f"{name}: {cause}" for name, cause in fields.items()))
        self.fields = fields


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
