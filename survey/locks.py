"""Locks between the processes of one installation. The system frees those of a killed process."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.files import locks


@contextmanager
def holding(name: str, alone: bool = False, wait: bool = True) -> Iterator[bool]:
    """Hold a lock, `alone` or with others. Yields False if it is taken and `wait` is off."""
    flags = (locks.LOCK_EX if alone else locks.LOCK_SH) | (0 if wait else locks.LOCK_NB)
    descriptor = _open(folder() / name)
    try:
        yield locks.lock(descriptor, flags)
    finally:
        os.close(descriptor)


def folder() -> Path:
    return settings.HOME / "locks"


def _open(path: Path) -> int:
    """In one system call, since every request takes two locks."""
    how = os.O_WRONLY | os.O_CREAT
    try:
        return os.open(path, how, 0o666)
    except FileNotFoundError:
        path.parent.mkdir(exist_ok=True)
        return os.open(path, how, 0o666)
