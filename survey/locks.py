"""Locks between the processes of one installation. The system frees those of a killed process."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings
from django.core.files import locks


@contextmanager
def holding(name: str, alone: bool = False, wait: bool = True) -> Iterator[bool]:
    """Hold a lock, `alone` or with others. Yields False if it is taken and `wait` is off."""
    flags = (locks.LOCK_EX if alone else locks.LOCK_SH) | (0 if wait else locks.LOCK_NB)
    path = folder() / name
    path.parent.mkdir(exist_ok=True)
    # Every request takes two locks, and a buffer would double their system calls.
    with path.open("ab", buffering=0) as file:
        yield locks.lock(file, flags)


def folder() -> Path:
    return settings.HOME / "locks"
