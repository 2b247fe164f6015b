"""The exports page, and its files."""

import tempfile
from collections.abc import Iterable, Iterator

from django.http import (
    FileResponse,
    Http404,
    HttpRequest,
    HttpResponse,
    HttpResponseBase,
    StreamingHttpResponse,
)
from django.shortcuts import render
from django.utils import translation
from django.utils.http import content_disposition_header
from django.views.decorators.http import require_safe

from survey.dashboard.access import owner_view
from survey.dashboard.results.report import report_figures, report_html
from survey.domain.exports.files import TABLES, Export, download_name
from survey.domain.results.selection import raters_of
from survey.domain.study import log
from survey.models import LogEntry, Study
from survey.table_writing import zip_chunks


@owner_view
@require_safe
def exports_page(request: HttpRequest, study: Study) -> HttpResponseBase:
    raters = raters_of(study)
    context = {
        "study": study,
        "files": [f"{table}.csv" for table in TABLES],
        "raters": raters.count(),
        "sharing": raters.filter(may_share=True).count(),
        "quoted": raters.filter(may_share=True, may_quote=True).count(),
    }
    return render(request, "dashboard/results/exports.html", context)


@owner_view
@require_safe
def download(request: HttpRequest, study: Study, name: str) -> HttpResponseBase:
    public = "public" in request.GET
    response = _file(Export(study, public), name)
    filename = download_name(study, name, public)
    response["Content-Disposition"] = content_disposition_header(True, filename) or ""
    log.record(study, request.user, LogEntry.Action.EXPORTED, filename)
    return response


def _file(export: Export, name: str) -> HttpResponseBase:
    match name.split("."):
        case [table, "csv"] if table in TABLES:
            return _streamed(export.csv(table), "text/csv; charset=utf-8")
        case ["data", "zip"]:
            return _streamed(zip_chunks(export.files()), "application/zip")
        case ["figures", "zip"]:
            return _streamed(zip_chunks(report_figures(export.study)), "application/zip")
        case ["report", "html"]:
            return HttpResponse(report_html(export.study))
        case ["tables", "xlsx"]:
            file = tempfile.TemporaryFile()  # noqa: SIM115  The response closes it.
            export.write_workbook(file)
            file.seek(0)
            return FileResponse(file, filename=name)
    raise Http404


def _streamed(chunks: Iterable[bytes], content_type: str) -> StreamingHttpResponse:
    language, remaining = translation.get_language(), iter(chunks)

    # The server may ask for each chunk from another thread, which has another language.
    def in_the_language_asked_for() -> Iterator[bytes]:
        while True:
            with translation.override(language):
                chunk = next(remaining, None)
            if chunk is None:
                return
            yield chunk

    return StreamingHttpResponse(in_the_language_asked_for(), content_type=content_type)
