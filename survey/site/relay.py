"""Serving a WSGI application from another process.

Python runs one thread at a time, so a figure drawn beside a participant's request would slow it
however many threads there were. Researchers' requests are therefore passed on through a pipe.
"""

import io
import secrets
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from multiprocessing import AuthenticationError, current_process
from multiprocessing.connection import Client, Connection, Listener
from pathlib import Path
from typing import Any, NoReturn
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

THREADS = 8
PATIENCE_SECONDS = 60


def new_address() -> str:
    name = f"shogi-turing-{secrets.token_hex(8)}"
    # Linux's abstract sockets and Windows's pipes leave no file behind.
    prefixes = {"linux": "\0", "win32": "\\\\.\\pipe\\"}
    return prefixes.get(sys.platform, f"{tempfile.gettempdir()}/") + name


def connect(address: str) -> Connection:
    """Waits for a process that is still starting, or starting again."""
    for _ in range(PATIENCE_SECONDS * 10):
        with suppress(FileNotFoundError, ConnectionRefusedError):
            return Client(address, authkey=current_process().authkey)
        time.sleep(0.1)
    raise TimeoutError


def forward(pipe: Connection, environ: WSGIEnvironment, start: StartResponse) -> Iterator[bytes]:
    pipe.send({name: value for name, value in environ.items() if isinstance(value, str)})
    # The other side asks for as much of the body as it wants, and then answers.
    while isinstance(message := pipe.recv(), int):
        pipe.send_bytes(environ["wsgi.input"].read(message))
    start(*message)
    return _reply(pipe)


def _reply(pipe: Connection) -> Iterator[bytes]:
    """If the other side fails halfway, this raises, and the reply does not look complete."""
    with pipe:
        yield from iter(pipe.recv_bytes, b"")


def serve(application: WSGIApplication, address: str) -> NoReturn:
    if address.startswith("/"):
        Path(address).unlink(missing_ok=True)
    threads = ThreadPoolExecutor(THREADS)
    with Listener(address, backlog=128, authkey=current_process().authkey) as listener:
        while True:
            with suppress(AuthenticationError, EOFError, ConnectionError):
                threads.submit(_answer, application, listener.accept())


def _answer(application: WSGIApplication, pipe: Connection) -> None:
    def start(status: str, headers: list[tuple[str, str]]) -> None:
        pipe.send((status, headers))

    # The visitor may leave at any moment.
    with pipe, suppress(EOFError, ConnectionError):
        streams = {"wsgi.input": io.BufferedReader(_Body(pipe), 2**16), "wsgi.errors": sys.stderr}
        reply: Any = application(pipe.recv() | streams, start)  # type: ignore[arg-type]
        with closing(reply):
            for piece in filter(None, reply):
                pipe.send_bytes(piece)
        pipe.send_bytes(b"")


class _Body(io.RawIOBase):
    def __init__(self, pipe: Connection) -> None:
        self._pipe = pipe

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._pipe.send(len(buffer))
        return self._pipe.recv_bytes_into(buffer)
