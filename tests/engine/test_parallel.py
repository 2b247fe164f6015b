import os
import socket
import time

import psutil
import pytest

from engine import parallel
from engine.arena.runner import open_arena
from engine.arena.selfplay import selfplay
from engine.parallel import WorkerError, as_finished, open_executor
from engine.players import parse_player

PLAYER = parse_player("r1300:depth=1,noise=30")
GAMES = 6


@pytest.fixture(scope="module")
def single_process_games():
    with open_arena(workers=1) as arena:
        return list(selfplay(arena, PLAYER, GAMES, seed=9))


def test_two_processes_play_the_games_of_one(single_process_games):
    with open_arena(workers=2) as arena:
        assert list(selfplay(arena, PLAYER, GAMES, seed=9)) == single_process_games


def test_a_cluster_that_loses_a_worker_plays_the_games_of_one_process(single_process_games):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None
    ) as cluster:
        victim, finished = psutil.Process(cluster.workers[0].pid), []

        def kill_a_worker_midway():
            finished.append(True)
            if len(finished) == 2:
                victim.kill()

        with open_arena(scheduler=cluster.scheduler_address, on_game=kill_a_worker_midway) as arena:
            games = list(selfplay(arena, PLAYER, GAMES, seed=9))
        victim.wait(60)
    assert games == single_process_games


def test_an_absent_scheduler_is_named(monkeypatch):
    pytest.importorskip("distributed")
    monkeypatch.setattr(parallel, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        with pytest.raises(WorkerError, match=address), open_executor(scheduler=address):
            pass


def test_a_killed_worker_is_reported():
    with pytest.raises(WorkerError, match="was killed"), open_executor(2) as executor:
        list(as_finished(executor, os._exit, [1]))


def test_an_interrupt_ends_the_workers_instead_of_waiting_for_them():
    with pytest.raises(KeyboardInterrupt), open_executor(2) as executor:
        worker = psutil.Process(executor.submit(os.getpid).result())
        endless = executor.submit(time.sleep, 3600)
        while not endless.running():
            time.sleep(0.01)
        raise KeyboardInterrupt
    assert not worker.is_running()


@pytest.mark.parametrize("address", ["bad::x", "127.0.0.1", "nonsense://127.0.0.1:1"])
def test_a_malformed_address_is_named(address):
    pytest.importorskip("distributed")
    with pytest.raises(WorkerError, match=address), open_executor(scheduler=address):
        pass
