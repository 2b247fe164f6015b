"""What the dashboard's process does before anyone asks, so that results come at once."""

import logging
import time
from importlib import import_module
from typing import NoReturn

from django.db import DatabaseError, close_old_connections

from survey.analysis import figures
from survey.domain.coding.readings import Reader

ROUND_SECONDS = 3
SLOW_IMPORTS = [
    "survey.analysis.sections",
    *(f"{figures.__name__}.{name}" for name in figures.__all__),
]

logger = logging.getLogger(__name__)


def keep_prepared() -> NoReturn:
    for name in SLOW_IMPORTS:
        import_module(name)
    reader = Reader()
    while True:
        try:
            reader.read_what_changed()
        except DatabaseError as error:
            logger.warning("Reasons could not be read, and will be tried again: %s", error)
        close_old_connections()
        time.sleep(ROUND_SECONDS)
