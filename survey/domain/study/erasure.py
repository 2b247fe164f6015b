"""Making sure that what was erased is gone from SQLite's files too.

SQLite zeroes a deleted row, but older copies of it stay in the write-ahead log, and in the unused
parts of pages that were rearranged. Only writing the database afresh removes them all.
"""

import sqlite3
from contextlib import closing, suppress

from django.conf import settings
from django.db import connection

ASKED, BEGUN, REWRITTEN = "erasure-asked", "erasure-begun", "erasure-rewritten"
# The site makes these unasked, so it answers for them.
OWN_BACKUPS = "backups/before-migration-*.zip"


def erased() -> None:
    """Call this in the transaction that erases. A file remembers it, so a kill cannot lose it."""
    if connection.vendor == "sqlite":
        (settings.HOME / ASKED).touch()


def scrub() -> None:
    """Do what erasures have left to do. `serve` calls this every few seconds."""
    asked, begun, rewritten = (settings.HOME / name for name in (ASKED, BEGUN, REWRITTEN))
    with suppress(FileNotFoundError):
        asked.replace(begun)
    if begun.exists():
        for backup in settings.HOME.glob(OWN_BACKUPS):
            backup.unlink()
        # It takes the write lock, and so waits for the transaction that asked.
        _run("VACUUM", patience=30)
        begun.replace(rewritten)
    # Writers wait while this waits for readers, so it gives up quickly, until the next round.
    if rewritten.exists() and _run("PRAGMA wal_checkpoint(TRUNCATE)", patience=0.1)[0] == 0:
        rewritten.unlink()


def _run(statement: str, patience: float) -> tuple[int, ...]:
    with closing(sqlite3.connect(connection.settings_dict["NAME"], timeout=patience)) as database:
        database.execute("PRAGMA secure_delete=ON")
        return database.execute(statement).fetchone()
