"""Copy a running database to a file, and back, each in one transaction."""

import os
import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from django.db import connection

from survey.domain.errors import DomainError


def save(path: Path) -> None:
    if connection.vendor == "sqlite":
        try:
            with closing(_open_sqlite()) as live, closing(sqlite3.connect(path)) as copy:
                live.backup(copy)
        except sqlite3.DatabaseError as error:
            raise DomainError(f"The database could not be copied: {error}.") from error
    else:
        _run_postgresql("pg_dump", "--no-owner", "--no-privileges", f"--file={path}")


def load(path: Path) -> None:
    """Replace everything in the database; or, on any failure, nothing."""
    if connection.vendor == "sqlite":
        _load_sqlite(path)
    else:
        # Tables that are newer than the snapshot must go too, or migrating it would fail.
        tables = ", ".join(map(connection.ops.quote_name, connection.introspection.table_names()))
        drop = [f"--command=DROP TABLE {tables} CASCADE"] if tables else []
        careful = ["--no-psqlrc", "--single-transaction", "--set=ON_ERROR_STOP=1"]
        _run_postgresql("psql", *careful, *drop, f"--file={path}")


def _open_sqlite() -> sqlite3.Connection:
    return sqlite3.connect(connection.settings_dict["NAME"], timeout=30)


def _load_sqlite(path: Path) -> None:
    try:
        with closing(sqlite3.connect(path)) as copy, closing(_open_sqlite()) as live:
            (verdict,) = copy.execute("PRAGMA integrity_check(1)").fetchone()
            if verdict != "ok":
                raise sqlite3.DatabaseError(verdict)
            copy.backup(live)
    except sqlite3.DatabaseError as error:
        raise DomainError(f"The database could not be restored: {error}.") from error


def _run_postgresql(program: str, *arguments: str) -> None:
    if not shutil.which(program):
        raise DomainError(f"{program} is not on the PATH. Install PostgreSQL's client programs.")
    database = connection.settings_dict
    # Through the environment, because other users of the machine can read a command line.
    variables = {
        "PGDATABASE": database["NAME"],
        "PGUSER": database["USER"],
        "PGPASSWORD": database["PASSWORD"],
        "PGHOST": database["HOST"],
        "PGPORT": database["PORT"],
    }
    for option in ("sslmode", "sslrootcert", "sslcert", "sslkey", "host", "port"):
        if option in database["OPTIONS"]:
            variables[f"PG{option.upper()}"] = database["OPTIONS"][option]
    done = subprocess.run(
        [program, "--no-password", *arguments],
        env=os.environ | {name: str(value) for name, value in variables.items() if value},
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        check=False,
    )
    if done.returncode:
        raise DomainError(f"{program} failed: {done.stderr.strip()}")
