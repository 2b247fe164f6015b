"""Links to which a mail or chat program has added what came next: `)`, `。`, a space, a word."""

import re
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, HttpResponseRedirect

OVERRUN_LINK = re.compile(r"(/(?:p|join|code)/[\w-]+)(?:/[^A-Za-z0-9\0]|[^/\w\0-])", re.ASCII)

View = Callable[[HttpRequest], HttpResponse]


def drop_stray_endings(respond: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        if not (link := OVERRUN_LINK.match(request.path)):
            return respond(request)
        query = request.GET.urlencode()
        return HttpResponseRedirect(f"{link[1]}/?{query}" if query else f"{link[1]}/")

    return middleware


def parameter(request: HttpRequest, name: str) -> str:
    """The word that a link gives for `name`. In a link with parameters, they get the ending."""
    return re.split(r"[^\w-]", request.GET.get(name, "").strip(), flags=re.ASCII)[0]
