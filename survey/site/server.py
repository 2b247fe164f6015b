"""Run the web server's processes and the job worker, and end them together."""

import errno
import multiprocessing
import os
import socket
import threading
from collections.abc import Callable
from contextlib import closing, suppress
from multiprocessing.process import BaseProcess

from django.core.management import call_command
from django.db import Error, connection
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from survey import limits
from survey.domain.errors import DomainError
from survey.site import children

HOST = "127.0.0.1"
MOST_PROCESSES = 4
# More than one, so that a slow report does not hold up a participant.
THREADS = 4
# Granian counts idle connections too, and a browser keeps several open.
CONNECTIONS = 2048
RESTART_SECONDS = 3
STOP_SECONDS = 5
TIDY_SECONDS = 600


def check_port(port: int) -> None:
    """Granian would quietly share the port with a server that is already there."""
    if not 1 <= port <= 65535:
        raise DomainError(f"--port must be from 1 to 65535, not {port}.")
    try:
        socket.create_server((HOST, port)).close()
    except OSError as error:
        cause = "another program is using it" if error.errno == errno.EADDRINUSE else error.strerror
        raise DomainError(
            f"Cannot serve on port {port}: {cause}. Choose another with --port."
        ) from error


def run(port: int, on_ready: Callable[[], None]) -> None:
    """Serve until interrupted."""
    # A forked process would inherit database connections, and locks held by other threads.
    multiprocessing.set_start_method("spawn", force=True)
    server = Granian(
        "survey.wsgi:application",
        address=HOST,
        port=port,
        interface=Interfaces.WSGI,
        workers=1 if os.name == "nt" else min(os.cpu_count() or 1, MOST_PROCESSES),
        blocking_threads=THREADS,
        backpressure=CONNECTIONS,
        respawn_failed_workers=True,
        workers_kill_timeout=STOP_SECONDS,
        log_level=LogLevels.error,
    )
    stopping = threading.Event()
    jobs = threading.Thread(target=_keep_job_worker_running, args=[stopping])
    jobs.start()
    threading.Thread(target=_keep_tidy, args=[stopping], daemon=True).start()
    threading.Thread(target=_await_port, args=[port, on_ready, stopping], daemon=True).start()
    try:
        server.serve(target_loader=children.load_site, wrap_loader=False)
    finally:
        stopping.set()
        jobs.join()


def _await_port(port: int, on_ready: Callable[[], None], stopping: threading.Event) -> None:
    while not stopping.wait(0.1):
        with socket.socket() as probe:
            if probe.connect_ex((HOST, port)) == 0:
                on_ready()
                return


def _keep_tidy(stopping: threading.Event) -> None:
    """Delete what has expired even when no visitor comes."""
    while not stopping.wait(TIDY_SECONDS):
        # If the database is away, the next round will do.
        with suppress(Error), closing(connection):
            limits.forget_expired()
            call_command("clearsessions")


def _keep_job_worker_running(stopping: threading.Event) -> None:
    # Waiting first also lets the web server, which people are waiting for, start sooner.
    while not stopping.wait(RESTART_SECONDS):
        worker = multiprocessing.Process(target=children.run_jobs, name="job worker")
        worker.start()
        while worker.is_alive() and not stopping.wait(0.5):
            pass
        _stop(worker)


def _stop(process: BaseProcess) -> None:
    """A job that is cut short is taken up again at the next start."""
    process.terminate()
    process.join(STOP_SECONDS)
    process.kill()
    process.join()
