"""What each of the web server's processes does with a request."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from threading import BoundedSemaphore
from typing import Any
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from survey.site import relay

RESEARCHERS_PATHS = ("/dashboard/", "/code/")
# The server's threads mostly wait for the dashboard's process. Some are kept for participants.
THREADS, MOST_RELAYED = 48, 40
# Each has a connection to the database.
WORKING_THREADS = 4


class Dispatcher:
    """Answers participants itself, and passes researchers on to the dashboard's process."""

    def __init__(self, application: WSGIApplication, dashboard: str) -> None:
        self._application, self._dashboard = application, dashboard
        self._working = ThreadPoolExecutor(WORKING_THREADS)
        self._places = BoundedSemaphore(MOST_RELAYED)

    def __call__(self, environ: WSGIEnvironment, start: StartResponse) -> Iterable[bytes]:
        if not environ["PATH_INFO"].startswith(RESEARCHERS_PATHS):
            return self._working.submit(self._answer, environ, start).result()
        if not self._places.acquire(blocking=False):
            return _busy(start)
        try:
            return relay.forward(relay.connect(self._dashboard), environ, start)
        except (OSError, EOFError):
            return _busy(start)
        finally:
            self._places.release()

    def _answer(self, environ: WSGIEnvironment, start: StartResponse) -> list[bytes]:
        reply: Any = self._application(environ, start)
        with closing(reply):
            return list(reply)


def _busy(start: StartResponse) -> list[bytes]:
    headers = [("Content-Type", "text/plain; charset=utf-8"), ("Retry-After", "3")]
    start("503 Service Unavailable", headers)
    return ["Busy. Please try again.\n混み合っています。もう一度お試しください。\n".encode()]
