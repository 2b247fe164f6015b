from typing import Any

from django.core.management.base import BaseCommand, CommandParser

from survey.domain.people import researchers


class Command(BaseCommand):
    help = "Add a researcher's account, and print its random password."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", metavar="NAME")
        instead = parser.add_mutually_exclusive_group()
        instead.add_argument(
            "--reset", action="store_true", help="give an existing account a new password"
        )
        instead.add_argument(
            "--disable", action="store_true", help="shut an account out until its next --reset"
        )

    def handle(self, *args: Any, name: str, reset: bool, disable: bool, **options: Any) -> None:
        if disable:
            researchers.disable(name)
        elif reset:
            self.stdout.write(researchers.reset_password(name))
        else:
            self.stdout.write(researchers.add_researcher(name)[1])
