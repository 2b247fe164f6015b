"""Where the processes that `serve` spawns begin. Django is not yet set up when this is imported."""

import multiprocessing
import os
import threading
from multiprocessing.connection import wait

import django
from django.core.handlers.wsgi import WSGIHandler
from django.core.management import call_command
from django.urls import get_resolver


def load_site() -> WSGIHandler:
    _end_with_parent()
    from survey.wsgi import application

    # Import every view now, rather than during the first participant's request.
    get_resolver().check()
    return application


def run_jobs() -> None:
    _end_with_parent()
    django.setup()
    call_command("worker")


def _end_with_parent() -> None:
    """If `serve` is killed outright, leave no process behind to hold the port."""
    parent = multiprocessing.parent_process()
    if parent is None:
        return

    def watch() -> None:
        wait([parent.sentinel])
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()
