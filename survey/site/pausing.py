"""Holding every request back while `restore` swaps the database."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

from django.http import HttpRequest, HttpResponse

from survey.locks import holding

# A busy site always has a request under way, so newcomers must be stopped at a door before it.
DOOR, SITE = "door", "site"


@contextmanager
def paused() -> Iterator[None]:
    """Wait for the requests under way, and let no other begin."""
    with holding(DOOR, alone=True), holding(SITE, alone=True):
        yield


def wait_while_paused(
    respond: Callable[[HttpRequest], HttpResponse],
) -> Callable[[HttpRequest], HttpResponse]:
    def middleware(request: HttpRequest) -> HttpResponse:
        with ExitStack() as inside:
            with holding(DOOR):
                inside.enter_context(holding(SITE))
            return respond(request)

    return middleware
