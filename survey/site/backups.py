"""A backup is one zip file: a manifest, the database, and the weights that researchers trained."""

import hashlib
import json
import os
import secrets
import shutil
import zlib
from pathlib import Path, PurePosixPath
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile

from django.conf import settings
from django.core.management import call_command
from django.db import DatabaseError, connection
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.utils import timezone

from engine.files.versions import FileFormat
from survey.domain.errors import DomainError
from survey.site import snapshots
from survey.site.pausing import paused
from survey.site.scratch import partial_file, scratch_folder

FORMAT = FileFormat("shogi-turing backup", 1)
MANIFEST, DATABASE, WEIGHTS = "manifest.json", "database", "weights"
LONGEST_MANIFEST = 2**20


def back_up(destination: Path | None = None, label: str = "backup") -> Path:
    """Write to a new file, or into a folder: by default the data folder's `backups`."""
    applied = sorted(MigrationLoader(connection).applied_migrations)
    if not applied:
        raise DomainError(f"There is nothing to back up in {settings.HOME}.")
    path = _new_path(destination, label)
    manifest = {
        **FORMAT.stamp,
        "created": timezone.now().isoformat(timespec="seconds"),
        "database": connection.vendor,
        "migrations": applied,
    }
    with scratch_folder() as scratch:
        snapshots.save(scratch / DATABASE)
        manifest["sha256"] = _digest(scratch / DATABASE)
        with partial_file(path, scratch) as partial, partial.open("wb") as file:
            with ZipFile(file, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
                archive.writestr(MANIFEST, json.dumps(manifest))
                archive.write(scratch / DATABASE, DATABASE)
                for weights in sorted((settings.HOME / WEIGHTS).rglob("*")):
                    archive.write(weights, weights.relative_to(settings.HOME))
            file.flush()
            os.fsync(file.fileno())
    return path


def restore(path: Path) -> Path | None:
    """Replace the site's data with a backup's. Returns a backup of what was replaced, if any."""
    with scratch_folder() as scratch:
        _unpack(path, scratch)
        if (scratch / WEIGHTS).is_dir():
            shutil.copytree(scratch / WEIGHTS, settings.HOME / WEIGHTS, dirs_exist_ok=True)
        # An answer given between these steps would be in neither the backup nor the database.
        with paused():
            replaced = _put_aside()
            snapshots.load(scratch / DATABASE)
            call_command("migrate", verbosity=0)
    return replaced


def migrate() -> Path | None:
    """Bring the tables up to date. Returns the backup made first, if SQLite held any data."""
    executor = MigrationExecutor(connection)
    if not executor.migration_plan(executor.loader.graph.leaf_nodes()):
        return None
    in_use = connection.vendor == "sqlite" and executor.loader.applied_migrations
    backup = back_up(label="before-migration") if in_use else None
    call_command("migrate", verbosity=0)
    return backup


def _new_path(destination: Path | None, label: str) -> Path:
    if destination is None:
        destination = settings.HOME / "backups"
    if destination.suffix.lower() != ".zip" and not destination.is_file():
        destination /= f"{label}-{timezone.now():%Y%m%d-%H%M%S}-{secrets.token_hex(2)}.zip"
    if destination.exists():
        raise DomainError(f"{destination} exists already, and a backup never overwrites a file.")
    destination.parent.mkdir(parents=True, exist_ok=True)
    return destination


def _put_aside() -> Path | None:
    try:
        in_use = MigrationLoader(connection).applied_migrations
        return back_up(label="before-restore") if in_use else None
    except DatabaseError:
        if connection.vendor != "sqlite":
            raise
    # A damaged database cannot be copied as one, yet something may be rescued from its files.
    connection.close()
    live = Path(connection.settings_dict["NAME"])
    folder = _new_path(None, "damaged").with_suffix("")
    folder.mkdir()
    for file in live.parent.glob(f"{live.name}*"):
        file.replace(folder / file.name)
    return folder


def _unpack(path: Path, folder: Path) -> None:
    try:
        with ZipFile(path) as archive:
            with archive.open(MANIFEST) as member:
                manifest = json.loads(member.read(LONGEST_MANIFEST))
            _check_manifest(path, manifest)
            weights = [n for n in archive.namelist() if PurePosixPath(n).parts[0] == WEIGHTS]
            archive.extractall(folder, [DATABASE, *weights])
        if _digest(folder / DATABASE) != manifest["sha256"]:
            raise ValueError("the database is not the one that was saved")
    except (BadZipFile, EOFError, KeyError, TypeError, ValueError, zlib.error) as error:
        raise DomainError(
            f"{path} is damaged, or is not a file that `backup` wrote. Nothing has changed."
        ) from error


def _check_manifest(path: Path, manifest: dict) -> None:
    if manifest["format"] != FORMAT.name:
        raise ValueError(manifest["format"])
    FORMAT.check(manifest["version"], str(path))
    loader = MigrationLoader(None)
    # An older release had an app that this one lacks; a newer one has migrations that it lacks.
    needed = {(app, name) for app, name in manifest["migrations"] if app in loader.migrated_apps}
    if not needed <= loader.disk_migrations.keys():
        raise DomainError(f"{path} was made by a newer shogi-turing. Upgrade, then restore it.")
    if manifest["database"] != connection.vendor:
        raise DomainError(
            f"{path} holds a {manifest['database']} database, but this site uses "
            f"{connection.vendor}. To move a study, export its archive from the dashboard."
        )


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
