"""Addresses to hand out, which must work from outside the server."""

from django.conf import settings
from django.http import HttpRequest

DEFAULT_PORT = 8000


def absolute_url(path: str, request: HttpRequest | None = None) -> str:
    """Without a public URL or a request, assume the port on which the site was last served."""
    if settings.PUBLIC_URL:
        return settings.PUBLIC_URL + path
    if request is not None:
        return request.build_absolute_uri(path)
    try:
        port = int((settings.HOME / "port").read_text(encoding="ascii"))
    except (OSError, ValueError):
        port = DEFAULT_PORT
    return f"http://127.0.0.1:{port}{path}"


def remember_port(port: int) -> None:
    (settings.HOME / "port").write_text(str(port), encoding="ascii")
