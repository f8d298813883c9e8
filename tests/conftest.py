import os
from pathlib import Path

import cv2
import pytest
from hypothesis import HealthCheck, settings
from typer.testing import CliRunner

import retina_filters as rf
from helpers.cohorts import QUICK, eye, work_in_this_process
from retina_filters import _core
from retina_filters.cli.app import app
from retina_filters.files.write import write_image
from retina_filters.photograph.sample import sample_photograph

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(params=_core.simd_targets())
def simd(request):
    """Runs the test on each instruction set that this machine has."""
    before = _core.simd_target()
    _core.set_simd_target(request.param)
    yield request.param
    _core.set_simd_target(before)


@pytest.fixture(scope="session")
def photo():
    """A real photograph at 470×470, read-only."""
    pixels = cv2.resize(
        rf.read_image(sample_photograph()), (470, 470), interpolation=cv2.INTER_AREA
    )
    pixels.flags.writeable = False
    return pixels


@pytest.fixture(scope="session")
def data():
    if "RETINA_FILTERS_DATA" not in os.environ:
        pytest.skip("RETINA_FILTERS_DATA does not name a folder with STARE, CHASE_DB1 and HRF")
    return Path(os.environ["RETINA_FILTERS_DATA"])


@pytest.fixture
def cli():
    return lambda *arguments: CliRunner().invoke(
        app, list(map(str, arguments)), catch_exceptions=False
    )


@pytest.fixture
def study(tmp_path, monkeypatch, photo):
    """Works in a folder with in/L.bmp, in/R.bmp and in/b/L.bmp, as an archive unpacks them."""
    monkeypatch.chdir(tmp_path)
    for index, name in enumerate(["L.bmp", "R.bmp", "b/L.bmp"]):
        write_image(Path("in", name), eye(photo, index))
        os.utime(Path("in", name), (1e9, 1e9))


@pytest.fixture
def ran(monkeypatch):
    return work_in_this_process(monkeypatch)


@pytest.fixture
def segment(cli, study, ran):
    def run(*arguments, out="out", code=0):
        ran.clear()
        result = cli("segment", *(arguments or ["in"]), *QUICK, "-o", out)
        assert result.exit_code == code, result.output
        return result.output

    return run
