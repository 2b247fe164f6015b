"""Error pages, and the same errors as JSON under /api/."""

from django.core.exceptions import RequestDataTooBig, TooManyFieldsSent, TooManyFilesSent
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _


def error_page(request: HttpRequest, status: int, title: str, advice: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": advice}, status=status)
    # Rendered without the request, so that it needs neither the session nor the database.
    page = render_to_string("site/error.html", {"title": title, "advice": advice})
    return HttpResponse(page, status=status)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    if isinstance(exception, RequestDataTooBig | TooManyFieldsSent | TooManyFilesSent):
        advice = _("A form may hold 10 MB of text and 1,000 files. Send more as one zip file.")
        return error_page(request, 413, _("Too much at once"), advice)
    advice = _("The server could not understand the request. Check the address.")
    return error_page(request, 400, _("Bad request"), advice)


def forbidden(request: HttpRequest, exception: Exception) -> HttpResponse:
    return error_page(request, 403, _("Not allowed"), _("Your account may not open this page."))


def stale_form(request: HttpRequest, reason: str = "") -> HttpResponse:
    advice = _("Go back, reload the page and try again. This site needs cookies to be allowed.")
    return error_page(request, 403, _("The form has expired"), advice)


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    advice = _("Check that the whole link was copied. If it was, ask the person who sent it.")
    return error_page(request, 404, _("Page not found"), advice)


def server_error(request: HttpRequest) -> HttpResponse:
    advice = _("Everything that was already saved is safe. Please try again in a moment.")
    return error_page(request, 500, _("Something went wrong"), advice)
