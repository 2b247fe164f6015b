"""Every message has a Japanese translation, and users get the one that is in the source."""

import gettext
import re
from functools import cache
from io import BytesIO
from pathlib import Path

import pytest
from babel.messages.extract import DEFAULT_KEYWORDS, extract
from babel.messages.pofile import read_po
from django.conf import settings
from django.utils.translation import templatize

KEYWORDS = DEFAULT_KEYWORDS | {
    "gettext_lazy": None,
    "gettext_noop": None,
    "ngettext_lazy": (1, 2),
    "pgettext_lazy": ((1, "c"), 2),
    "npgettext_lazy": ((1, "c"), 2, 3),
}
CATALOGUES = sorted((settings.PACKAGE / "locale").rglob("*.po"))
PLACEHOLDER = re.compile(r"%\((\w+)\)|\{(\w+)\}")


def sources():
    for path in settings.PACKAGE.rglob("*.py"):
        yield path, path.read_text("utf-8")
    for path in (settings.ASSETS / "templates").rglob("*.*"):
        code = templatize(path.read_text("utf-8"))
        # Python's tokenizer would object to a template's indentation.
        yield path, re.sub(r"(?m)^[ \t]+", "", code)


def key(context, message):
    singular = message if isinstance(message, str) else message[0]
    return f"{context}\x04{singular}" if context else singular


@cache
def translations(catalogue):
    with catalogue.open("rb") as file:
        messages = [message for message in read_po(file) if message.id and not message.fuzzy]
    return {
        key(message.context, message.id): (
            message.string[0] if message.pluralizable else message.string
        )
        for message in messages
    }


def test_every_message_has_a_japanese_translation():
    used = {
        key(context, message): f"{path.relative_to(settings.ASSETS)}:{line}"
        for path, code in sources()
        for line, message, _, context in extract("python", BytesIO(code.encode()), KEYWORDS)
    }
    translated = {
        message for file in CATALOGUES for message, text in translations(file).items() if text
    }
    assert {"Log in", "Too many attempts"} <= set(used)
    missing = [f"{place}: {text!r}" for text, place in used.items() if text not in translated]
    assert not missing, "\n".join(missing)


@pytest.mark.parametrize("catalogue", CATALOGUES, ids=lambda path: Path(path).parts[-3])
class TestCatalogue:
    def test_the_compiled_file_is_current(self, catalogue):
        with catalogue.with_suffix(".mo").open("rb") as file:
            entries = gettext.GNUTranslations(file)._catalog
        compiled = {key(None, message): text for message, text in entries.items() if message}
        assert compiled == translations(catalogue), "run msgfmt"

    def test_no_translation_invents_a_placeholder(self, catalogue):
        for message, text in translations(catalogue).items():
            invented = set(PLACEHOLDER.findall(text)) - set(PLACEHOLDER.findall(message))
            # English may spell out the count in the singular.
            assert invented <= {("count", ""), ("counter", "")}, message
