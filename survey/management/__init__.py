"""The `shogi-turing` command."""

import io
import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line
from django.db import DatabaseError

from engine.errors import EngineError
from survey.domain.errors import DomainError
from survey.environment import SettingError

DATABASE_ADVICE = (
    "Check SHOGI_TURING_HOME and DATABASE_URL. `serve` makes missing tables, "
    "and `restore` replaces a damaged database."
)


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "survey.settings"
    # Windows would otherwise write Japanese in a legacy code page, or fail to.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)
    try:
        execute_from_command_line()
    except (DomainError, EngineError, SettingError, ImproperlyConfigured) as error:
        sys.exit(f"Error: {error}")
    except DatabaseError as error:
        sys.exit(f"Error: the database: {error}\n{DATABASE_ADVICE}")
    except OSError as error:
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"Error: {place}{error.strerror or error}")
