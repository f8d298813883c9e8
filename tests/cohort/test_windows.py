"""What only Windows does to a run."""

import sys
from pathlib import Path

import pytest

from helpers.cohorts import contents, table

pytestmark = pytest.mark.skipif(sys.platform != "win32", reason="needs Windows")


def test_notes_in_a_table_that_was_open_during_a_run_are_kept(segment):
    segment()
    Path("out/L.bmp.mask.png").unlink()
    with Path("out/results.csv").open("ab") as spreadsheet:
        assert "results.csv is open in another program" in segment(code=1)
        spreadsheet.write(b"my notes")
    segment()
    assert {row["status"] for row in table().values()} == {"ok"}
    assert any(data.endswith(b"my notes") for data in contents("out/set-aside").values())
