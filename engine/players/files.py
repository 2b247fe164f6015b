"""The small JSON files that hold a book or a resignation rule."""

import hashlib
import json
from pathlib import Path
from typing import Any

from engine.errors import EngineError
from engine.files.decoding import decode_text
from engine.files.versions import FileFormat

SHIPPED = Path(__file__).parent / "data"


class FormatError(EngineError):
    """A file is not the book or the rule that it should be."""


def read_text(path: Path) -> str:
    return decode_text(path.read_bytes())


def parse_document(text: str, source: str, form: FileFormat) -> dict[str, Any]:
    try:
        return form.upgrade(json.loads(text), source)
    except json.JSONDecodeError as error:
        raise FormatError(f"{source}, line {error.lineno}: not JSON: {error.msg}") from None


def format_document(fields: dict[str, Any]) -> str:
    """JSON with a line for each entry of the last field, so that versions diff well."""
    *head, (name, entries) = fields.items()
    if isinstance(entries, dict):
        lines = [f"{json.dumps(key)}: {json.dumps(value)}" for key, value in entries.items()]
    else:
        lines = [json.dumps(entry) for entry in entries]
    opener, closer = "{}" if isinstance(entries, dict) else "[]"
    start = "".join(f"{json.dumps(key)}: {json.dumps(value)}, " for key, value in head)
    return f'{{{start}"{name}": {opener}\n' + ",\n".join(lines) + f"\n{closer}}}\n"


def content_hash(content: object) -> str:
    """A hash of what a file says, whatever its spacing, line endings or order of keys."""
    return hashlib.sha256(json.dumps(content, sort_keys=True).encode()).hexdigest()


def is_count(value: object, least: int = 0) -> bool:
    return type(value) is int and value >= least
