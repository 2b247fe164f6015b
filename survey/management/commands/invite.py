from argparse import ArgumentParser
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.urls import reverse

from survey.domain.people import recruiting
from survey.management.lookup import find_study
from survey.site.links import absolute_url


class Command(BaseCommand):
    help = "Make personal links to a study, and print one a line."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("study", help="the study's short name, such as demo")
        parser.add_argument("--count", type=int, default=1, help="how many links (default: 1)")
        parser.add_argument(
            "--group", required=True, help="the raters' group, such as professional or amateur"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        study = find_study(options["study"])
        if not 1 <= options["count"] <= recruiting.MOST_INVITATIONS:
            raise CommandError(f"--count must be from 1 to {recruiting.MOST_INVITATIONS}.")
        invitation = recruiting.Invitation(recruiting.find_group(study, options["group"]))
        for participant in recruiting.invite(study, [invitation] * options["count"], None):
            self.stdout.write(absolute_url(reverse("participant:home", args=[participant.token])))
        if study.is_draft:
            self.stderr.write("The study is a draft: the links will work once it is opened.")
