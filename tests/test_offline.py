"""Nothing that we import reports on its user, or leaves anything under their home folder."""

import os
import shutil
import subprocess
import sys

import pytest

from retina_filters.files.write import write_image

# Matplotlib's list of fonts and Keras's settings say nothing of the user, and go nowhere.
HARMLESS = ("matplotlib", ".keras", "fontconfig")
NO_NETWORK = ("unshare", "--map-root-user", "--net")


def can_run(*command):
    return shutil.which(command[0]) and subprocess.run([*command, "true"]).returncode == 0


@pytest.fixture
def traces(tmp_path, photo):
    """Runs Python as a new user, and gives what it stored and the sockets that it opened."""
    label = photo[..., 1] < 60
    label &= photo[..., 0] > 100
    for name in ("1.png", "2.png"):
        write_image(tmp_path / "images" / name, photo)
        write_image(tmp_path / "labels" / name, label)
    home, log = tmp_path / "home", tmp_path / "calls.log"
    home.mkdir()
    log.touch()
    # ONNX Runtime also keeps quiet where it finds the variables of a CI service.
    kept = ("PATH", "PYTHONPATH", "LD_PRELOAD", "ASAN_OPTIONS", "SYSTEMROOT")
    environment = {name: os.environ[name] for name in kept if name in os.environ}
    tracer = ("strace", "-f", "--seccomp-bpf", "-e", "trace=connect,sendto", "-o", str(log))
    wrappers = [word for wrapper in (NO_NETWORK, tracer) if can_run(*wrapper) for word in wrapper]

    environment |= dict.fromkeys(("HOME", "USERPROFILE", "LOCALAPPDATA"), str(home))

    def run(*arguments):
        command = [*wrappers, sys.executable, *arguments]
        subprocess.run(command, env=environment, cwd=tmp_path, check=True)
        stored = [str(path.relative_to(home)) for path in home.rglob("*") if path.is_file()]
        calls = [line for line in log.read_text().splitlines() if "AF_INET" in line]
        return [name for name in stored if not any(one in name for one in HARMLESS)] + calls

    return run


def test_segment(traces):
    assert (
        traces("-c", "import retina_filters as rf; rf.segment(rf.read_image('images/1.png'))") == []
    )


def test_a_cohorts_workers(traces):
    assert traces("-m", "retina_filters", "segment", "images", "-o", "out", "--threads", "2") == []


def test_training(traces):
    pytest.importorskip("keras", reason="needs the train extra")
    options = ("--fine-tune", "shipped", "--steps", "1", "-o", "run")
    assert traces("-m", "retina_filters", "train", ".", *options) == []
