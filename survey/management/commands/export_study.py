from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand
from django.utils import translation

from survey.domain.exports.files import Export
from survey.domain.results.selection import notices
from survey.domain.study import log
from survey.management.lookup import find_study
from survey.models import LogEntry
from survey.table_writing import write_files


class Command(BaseCommand):
    help = "Write a study's tables as CSV and xlsx, with a data dictionary and the games as KIF."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", help="the study's short name, such as demo")
        parser.add_argument(
            "--out", type=Path, required=True, metavar="DIR", help="the folder to write to"
        )
        parser.add_argument(
            "--public", action="store_true", help="only what participants agreed to have published"
        )
        parser.add_argument(
            "--report",
            nargs="?",
            const="en",
            choices=dict(settings.LANGUAGES),
            help="also write report.html and figures/, in this language (default: en)",
        )

    def handle(self, *args: Any, **options: Any) -> None:
        study, folder = find_study(options["study"]), options["out"]
        Export(study, options["public"]).write_folder(folder)
        if options["report"]:
            # The tables need no pandas, which is slow to load.
            from survey.dashboard.results.report import report_figures, report_html

            with translation.override(options["report"]):
                (folder / "report.html").write_text(report_html(study), encoding="utf-8")
                write_files(folder / "figures", report_figures(study))
        detail = "export_study --public" if options["public"] else "export_study"
        log.record(study, None, LogEntry.Action.EXPORTED, detail)
        for message in (*notices(study), f"Wrote {folder}"):
            self.stderr.write(message, style_func=str)
