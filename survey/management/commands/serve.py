from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.auth.models import User
from django.core.management.base import BaseCommand, CommandParser
from django.db import connection
from django.urls import reverse

from survey.domain.building import demo
from survey.domain.live import sparring
from survey.domain.people import researchers
from survey.models import Study
from survey.site import backups, links, server

FIRST_ACCOUNT = "admin"


class Command(BaseCommand):
    help = "Set the site up if need be, and serve it on 127.0.0.1."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--port", type=int, default=links.DEFAULT_PORT, metavar="N", help="default: %(default)s"
        )
        parser.add_argument(
            "--humans",
            type=Path,
            metavar="PATH",
            help="draw the demo's five human games from this file, folder or archive",
        )

    def handle(self, *args: Any, port: int, humans: Path | None, **options: Any) -> None:
        self.stderr.style_func = None
        server.check_port(port)
        if backup := backups.migrate():
            self.stderr.write(f"Upgraded the database. The old one is kept in {backup}")
        self.set_up(humans)
        with links.serving_on(port):
            summary = self.summary(settings.PUBLIC_URL or f"http://{server.HOST}:{port}")
            connection.close()
            server.run(port, on_ready=lambda: self.stdout.write(summary))

    def set_up(self, humans: Path | None) -> None:
        games = None
        if humans:
            demo.check_unanswered()
            games = demo.draw_human_games(humans, on_note=self.stderr.write)
        owner = User.objects.order_by("-is_active", "id").first()
        # `new_study` may have made studies before the first start, but never an account.
        others = Study.objects.all() if owner else Study.objects.filter(slug=demo.SLUG)
        if owner is None:
            owner, password = researchers.add_researcher(FIRST_ACCOUNT)
            self.stdout.write(
                "Your login for the dashboard. Keep the password: it is shown only once.\n\n"
                f"  Username:      {owner.username}\n"
                f"  Password:      {password}\n\n"
            )
        if humans or not others.exists():
            demo.make_demo(owner, games)

    def summary(self, site: str) -> str:
        lines = ["shogi-turing is running. Ctrl+C stops it.", ""]
        study = Study.objects.filter(
            slug=demo.SLUG, state=Study.State.OPEN, open_link_enabled=True
        ).first()
        if study:
            join = reverse("participant:join", args=[study.open_token])
            lines.append(f"  Participants:  {site}{join}")
        play = reverse("participant:sparring", args=[sparring.link_token()])
        lines.append(f"  Play a game:   {site}{play}")
        lines.append(f"  Dashboard:     {site}{reverse('dashboard:home')}")
        lines.append(f"  Data:          {settings.HOME}")
        return "\n".join(lines)
