"""What can be wrong with a record."""

from engine.files.errors import InputError, NoTextError


class RecordError(InputError):
    """A file or a game that cannot be read. Readers raise no other error."""

    reason = "malformed record"

    @staticmethod
    def of(error: InputError) -> "RecordError":
        """A fault that the files or the rules found, under their reason."""
        fault = RecordError(error.cause, error.line, error.source)
        fault.reason = NotARecordError.reason if isinstance(error, NoTextError) else error.reason
        return fault


class NotARecordError(RecordError):
    reason = "not a shogi record"


class AmbiguousMoveError(RecordError):
    reason = "ambiguous move"
