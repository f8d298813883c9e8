import os
from pathlib import Path

import pytest

from helpers.cohorts import QUICK, eye, work_in_this_process
from retina_filters.files.write import write_image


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
