from contextlib import suppress

import numpy as np
import pytest

import retina_filters as rf
from helpers.processes import IS_WINDOWS
from retina_filters.files.write import write_image


def tree(folder):
    return sorted(path.relative_to(folder).as_posix() for path in folder.rglob("*.[pj][np]g"))


@pytest.fixture
def cohort(tmp_path, photo):
    for name in ("a/1.jpg", "a/1.png", "b/1.jpg", "b/œil [x].PNG"):
        write_image(tmp_path / "in" / name, photo)
    for name in ("a/._1.jpg", "Thumbs.db", "notes.txt"):
        (tmp_path / "in" / name).write_text("no picture")
    return tmp_path / "in"


def test_outputs_mirror_the_inputs(cli, cohort, tmp_path, photo):
    assert cli("enhance", cohort, "-o", tmp_path / "out").exit_code == 0
    names = ["a/1.jpg", "a/1.png", "b/1.jpg", "b/œil [x].PNG"]
    assert tree(tmp_path / "out") == [f"{name}.enhanced.png" for name in names]
    written = rf.read_image(tmp_path / "out/a/1.png.enhanced.png")
    np.testing.assert_allclose(written, rf.enhance(photo) * 255, atol=0.501)


def test_files_of_one_name_do_not_collide(cli, cohort, tmp_path):
    cli("enhance", cohort / "a/1.jpg", cohort / "b/1.jpg", "-o", tmp_path / "out")
    assert tree(tmp_path / "out") == ["a/1.jpg.enhanced.png", "b/1.jpg.enhanced.png"]


def test_outputs_are_never_inputs(cli, cohort):
    cli("enhance", cohort, "-o", cohort)
    before = tree(cohort)
    assert cli("enhance", cohort, "-o", cohort).exit_code == 0
    assert tree(cohort) == before


def test_links_are_followed_but_not_in_circles(cli, cohort, tmp_path):
    with suppress(OSError):
        (cohort / "b/loop").symlink_to(cohort / "b")
    if IS_WINDOWS and not (cohort / "b/loop").is_symlink():
        pytest.skip("links need a privilege on Windows, and Wine makes none")
    (cohort / "b/more").symlink_to(cohort / "a")
    cli("enhance", cohort / "b", "-o", tmp_path / "out")
    assert len(tree(tmp_path / "out")) == 4


def test_a_bad_file_costs_only_itself(cli, cohort, tmp_path):
    (cohort / "a/1.jpg").write_bytes((cohort / "a/1.jpg").read_bytes()[:3000])
    result = cli("enhance", cohort, "-o", tmp_path / "out")
    assert result.exit_code == 1
    assert "1.jpg: the JPEG data is truncated" in result.stderr
    assert len(tree(tmp_path / "out")) == 3


@pytest.mark.parametrize("extra", [["missing.jpg"], ["--preset", "chase"], ["--threads", "0"]])
def test_bad_usage(cli, cohort, tmp_path, extra):
    assert cli("enhance", cohort, *extra, "-o", tmp_path / "out").exit_code == 2
    assert not (tmp_path / "out").exists()


def test_demo(cli, tmp_path):
    assert cli("demo", "-o", tmp_path).exit_code == 0
    assert rf.read_image(tmp_path / "retina.jpg.enhanced.png").shape == (1411, 1411)
    assert (tmp_path / "before-after.jpg").exists()
    assert rf.read_mask(tmp_path / "retina.jpg.mask.png").any()


def test_segment_takes_a_threshold(cli, cohort, tmp_path, photo):
    arguments = "segment", cohort / "a/1.png", "-o", tmp_path / "out"
    assert cli(*arguments, "--threshold", "0.8").exit_code == 0
    mask = rf.read_mask(tmp_path / "out/1.png.mask.png")
    assert np.array_equal(mask, rf.segment(photo, threshold=0.8).mask)
    assert "threshold" in cli(*arguments).output  # a folder never mixes two


def test_segment_writes_masks_and_overlays(cli, cohort, tmp_path, photo):
    assert cli("segment", cohort / "a/1.png", "-o", tmp_path / "out").exit_code == 0
    outputs = ["av.png", "disc.png", "mask.png", "overlay.jpg"]
    assert tree(tmp_path / "out") == [f"1.png.{output}" for output in outputs]
    assert np.array_equal(rf.read_mask(tmp_path / "out/1.png.mask.png"), rf.segment(photo).mask)
