import signal
from typing import Any

from django.core.management.base import BaseCommand

from survey.domain.live.host import host_for_ever


class Command(BaseCommand):
    help = "Keep the clocks of live games, and play for the engines. `serve` starts one by itself."

    def handle(self, *args: Any, **options: Any) -> None:
        # Ctrl+C ends the process at once. Its games are safe: the next host goes on with them.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        host_for_ever()
