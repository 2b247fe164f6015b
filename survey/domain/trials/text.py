"""How typed text is stored, and how much of it."""

from django.utils.translation import gettext as _

from survey.domain.errors import DomainError

MAX_TEXT = 10_000


def clean_text(text: str) -> str:
    """As typed, but with no NUL, with LF for line endings, and with the ends trimmed."""
    text = storable(text).replace("\r\n", "\n").replace("\r", "\n").strip()
    if len(text) > MAX_TEXT:
        raise DomainError(
            _("This is %(length)s characters long. Please shorten it to %(limit)s.")
            % {"length": f"{len(text):,}", "limit": f"{MAX_TEXT:,}"}
        )
    return text


def storable(text: str) -> str:
    """Without what a database refuses: NUL, and half of an emoji that was cut in two."""
    return text.replace("\0", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")
