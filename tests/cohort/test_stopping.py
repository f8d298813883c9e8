"""Signals, crashes and clusters, with real processes."""

import errno
import gc
import json
import os
import pickle
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import Mock

import pytest

import retina_filters as rf
from helpers.cohorts import (
    QUICK,
    eye,
    table,
)
from helpers.paths import ROOT
from helpers.processes import (
    IS_WINDOWS,
    KILL,
    DyingTask,
    SettingsTask,
    allowed_cpus,
    process,
    python,
    wait_until,
)
from retina_filters.base.process import collector_paused
from retina_filters.base.threads import core_count
from retina_filters.cohort.cluster import MIN_IN_FLIGHT, _Cluster, cluster_workers
from retina_filters.cohort.journal import journal_line
from retina_filters.cohort.workers import WORKER_VARIABLES, local_workers
from retina_filters.files.lock import locked
from retina_filters.files.names import MASK
from retina_filters.files.write import write_durably, write_image

COUNT = 30


def masks_in(folder):
    return {
        path.relative_to(folder).as_posix().removesuffix(MASK)
        for path in folder.glob(f"[0-9]/*{MASK}")
    }


@pytest.fixture(scope="module")
def many(tmp_path_factory, photo):
    """A cohort, and the table of a run that nothing disturbed."""
    root = tmp_path_factory.mktemp("many")
    for index in range(COUNT):
        write_image(root / f"in/{index % 3}/{index}.jpg", eye(photo, index, 470))
    rf.run_cohort(root / "in", root / "clean", method="kmeans", vessels_only=True)
    return root / "in", table(root / "clean")


@pytest.mark.parametrize("stop", [KILL] if IS_WINDOWS else [KILL, signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_resumes_to_the_same_table(cli, many, tmp_path, stop):
    inputs, clean = many
    command = ("segment", inputs, *QUICK, "-o", tmp_path)
    cli(*command)
    for folder in "012":  # so that there is a table which the next run's masks would outdate
        shutil.rmtree(tmp_path / folder)
    with process("retina_filters", *command) as run:
        wait_until(lambda: len(masks_in(tmp_path)) >= 3)
        if IS_WINDOWS:  # it has no signal that pauses a process, or asks it to stop
            assert "in use" in cli(*command).stderr
            run.kill()
            assert run.wait() == 1
        else:
            run.send_signal(signal.SIGSTOP)
            assert "in use" in cli(*command).stderr
            run.send_signal(stop)
            run.send_signal(signal.SIGCONT)
            assert run.wait() == (-stop if stop == KILL else 130)
    assert len(masks_in(tmp_path)) < COUNT
    if stop == KILL:
        assert not (tmp_path / "results.csv").exists()
    else:
        rows = {name: row for name, row in table(tmp_path).items() if row["status"] != "pending"}
        assert rows == {name: clean[name] for name in masks_in(tmp_path)}
    assert cli(*command).exit_code == 0
    assert table(tmp_path) == clean
    assert not list(tmp_path.rglob("*partial"))


def test_a_full_disk_is_survived(cli, many, tmp_path, monkeypatch):
    def cut_short(folder, line):
        write_durably(folder / "journal.jsonl", journal_line(line)[:-9], "ab")
        raise OSError(28, "No space left on device")

    inputs, clean = many
    with monkeypatch.context() as patch:
        patch.setattr("retina_filters.cohort.folder.append_line", cut_short)
        result = cli("segment", inputs, *QUICK, "-o", tmp_path)
    assert (result.exit_code, "No space" in result.stderr) == (1, True)
    assert cli("segment", inputs, *QUICK, "-o", tmp_path).exit_code == 0
    assert table(tmp_path) == clean


def test_a_lone_workers_death_costs_one_row(tmp_path):
    with local_workers(1) as workers:
        assert workers.run(DyingTask(tmp_path, 1)) == allowed_cpus()
        assert "worker died" in workers.run(DyingTask(tmp_path, 3)).reason
        assert workers.run(DyingTask(tmp_path, 0)) == allowed_cpus()


@pytest.mark.skipif(sys.platform != "linux", reason="asks for the CPU affinity")
def test_openmps_settings_do_not_confine_the_workers(tmp_path):
    code = f"""
        import pathlib, sys
        sys.path.append({str(ROOT / "tests")!r})
        from retina_filters.base.threads import core_count
        from retina_filters.cohort.workers import local_workers
        from helpers.processes import DyingTask
        with local_workers(1) as workers:
            print(core_count(None), len(workers.run(DyingTask(pathlib.Path({str(tmp_path)!r}), 0))))
    """
    counts = python(code, OMP_PROC_BIND="true", OMP_NUM_THREADS="1").stdout.split()
    assert counts == [str(core_count(None)), str(len(os.sched_getaffinity(0)))]


def test_a_worker_starts_no_thread_for_each_core(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "44")
    with local_workers(1) as workers:
        assert workers.run(SettingsTask())[0] == 1


@pytest.mark.skipif(IS_WINDOWS, reason="Windows has no flock")
@pytest.mark.parametrize("code", [errno.ENOLCK, errno.EOPNOTSUPP])
def test_a_share_without_locks_still_keeps_two_runs_apart(segment, monkeypatch, code):
    monkeypatch.setattr("fcntl.flock", Mock(side_effect=OSError(code, os.strerror(code))))
    segment()
    with locked(Path("out")), ThreadPoolExecutor() as pool:
        assert "in use" in pool.submit(segment, code=2).result()
    segment()


def test_runs_that_overlap_leave_the_garbage_collector_on():
    first, second = collector_paused(), collector_paused()
    first.__enter__()
    second.__enter__()
    first.__exit__(None, None, None)
    second.__exit__(None, None, None)
    assert gc.isenabled()


def test_a_script_needs_no_main_guard(many, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        f"import retina_filters as rf\n"
        f"print(rf.run_cohort({str(many[0] / '0')!r}, 'out', method='kmeans').inputs)"
    )
    assert subprocess.check_output([sys.executable, script], cwd=tmp_path).split() == [b"10"]


@pytest.fixture
def cluster(tmp_path):
    """A scheduler on this machine, its address, and a function that starts a worker."""
    pytest.importorskip("distributed", reason="needs the cluster extra")
    contact = tmp_path / "scheduler.json"
    local = (
        "--host",
        "127.0.0.1",
        "--no-dashboard",
        "--dashboard-address",
        "127.0.0.1:0",
        "--scheduler-file",
        contact,
    )
    worker = (
        "dask",
        "worker",
        *local,
        "--nthreads",
        1,
        "--no-nanny",
        "--local-directory",
        tmp_path,
    )
    with ExitStack() as running:
        scheduler = running.enter_context(process("dask", "scheduler", "--port", 0, *local))
        wait_until(lambda: contact.exists() and contact.read_text().endswith("}"))
        address = json.loads(contact.read_text())["address"]
        yield scheduler, address, lambda *options: running.enter_context(process(*worker, *options))


def test_a_cluster_survives_a_dead_worker_and_a_dead_client(many, tmp_path, cluster):
    (inputs, clean), (_, address, start_worker), out = many, cluster, tmp_path / "out"
    doomed, _ = start_worker(), start_worker()
    command = ("segment", inputs, *QUICK, "-o", out, "--scheduler", address)
    with process("retina_filters", *command):
        wait_until(lambda: len(masks_in(out)) >= 2)
    written = len(masks_in(out))
    assert written < COUNT
    with process("retina_filters", *command) as run:
        wait_until(lambda: len(masks_in(out)) >= written + 4)
        doomed.kill()
        assert run.wait(120) == 0
    assert table(out) == clean


def test_waiting_is_said_and_a_lost_scheduler_stops_the_run(many, tmp_path, cluster):
    (inputs, clean), (scheduler, address, _), out = many, cluster, tmp_path / "out"

    def kill_when_waiting(note):
        assert "Waiting for workers" in note
        scheduler.kill()

    with pytest.raises(rf.Stopped, match="was lost"):
        rf.run_cohort(
            inputs,
            out,
            method="kmeans",
            vessels_only=True,
            scheduler=address,
            report=kill_when_waiting,
        )
    assert [row["status"] for row in table(out).values()] == ["pending"] * COUNT
    rf.run_cohort(inputs, out, method="kmeans", vessels_only=True)
    assert table(out) == clean


def test_workers_that_join_later_get_work(tmp_path, cluster):
    _, address, start_worker = cluster
    with cluster_workers(address, tmp_path, print) as workers:
        assert workers.capacity() == MIN_IN_FLIGHT
        start_worker("--nthreads", 100)
        wait_until(lambda: workers.capacity() == 200)


def test_on_a_cluster_a_crash_costs_only_its_own_row(tmp_path, cluster, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(ROOT / "tests"), prepend=os.pathsep)
    monkeypatch.setenv("MALLOC_TRIM_THRESHOLD_", "65536")  # as Dask's nanny sets it
    _, address, start_worker = cluster
    worker, graves = start_worker(), tmp_path / "graves"
    graves.mkdir()
    tasks = [DyingTask(graves, 99), *[SettingsTask()] * 3]
    with cluster_workers(address, tmp_path, print) as workers, ThreadPoolExecutor(4) as pool:
        died, *settings = pool.map(workers.run, tasks)
    assert ("worker died" in died.reason, worker.poll()) == (True, None)
    assert settings == [(1, WORKER_VARIABLES["MALLOC_TRIM_THRESHOLD_"])] * 3


def test_a_task_that_dask_gave_up_on_is_tried_again(tmp_path):
    killed = pytest.importorskip("distributed").KilledWorker("task", None, 3)
    client = Mock(status="running")
    client.submit().result.side_effect = [killed, pickle.dumps("its row"), killed, killed]
    workers = _Cluster(client, "here", str(tmp_path), print)
    assert workers.run(SettingsTask()) == "its row"
    assert "worker died" in workers.run(SettingsTask()).reason


def test_a_worker_of_another_release_is_refused(many, tmp_path, cluster):
    _, address, start_worker = cluster
    start_worker("--preload", "import retina_filters; retina_filters.__version__ = '0.0.1'")
    with pytest.raises(rf.Stopped, match=r"a worker has retina_filters 0\.0\.1"):
        rf.run_cohort(
            many[0], tmp_path / "out", method="kmeans", vessels_only=True, scheduler=address
        )
    assert masks_in(tmp_path / "out") == set()
