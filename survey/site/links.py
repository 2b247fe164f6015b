"""Addresses to hand out, which must work from outside the server."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.conf import settings
from django.http import HttpRequest

from survey import locks

DEFAULT_PORT = 8000


def absolute_url(path: str, request: HttpRequest | None = None) -> str:
    """Without a public URL or a request, assume a port on which the site is served."""
    if settings.PUBLIC_URL:
        return settings.PUBLIC_URL + path
    if request is not None:
        return request.build_absolute_uri(path)
    return f"http://127.0.0.1:{_port()}{path}"


@contextmanager
def serving_on(port: int) -> Iterator[None]:
    with locks.holding(f"port-{port}"):
        (locks.folder() / f"port-{port}").touch()
        yield


def _port() -> int:
    """Of the server that has run longest; if none is running, of the one that started last."""
    port = DEFAULT_PORT
    for lock in sorted(locks.folder().glob("port-*"), key=lambda path: path.stat().st_mtime_ns):
        port = int(lock.name.removeprefix("port-"))
        with locks.holding(lock.name, alone=True, wait=False) as stopped:
            if not stopped:
                break
    return port
