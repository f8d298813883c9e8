import json
import zipfile
from dataclasses import replace

import cv2
import numpy as np
import pytest

import retina_filters as rf
from helpers.processes import needs_fork, python
from retina_filters.base.image_rule import as_photograph
from retina_filters.models.loading import model_path
from retina_filters.photograph.fingerprint import fingerprint, is_among


def test_the_shipped_model_finds_the_vessels(full, found):
    inside = found.fov.mask
    assert (found.mask.dtype, found.probability.dtype) == (bool, np.float32)
    assert found.mask.shape == found.probability.shape == full.shape[:2]
    assert np.array_equal(found.mask, found.probability > found.threshold)
    assert 0 <= found.probability.min() <= found.probability.max() <= 1
    assert not found.probability[~inside].any()
    assert found.flags == frozenset()
    assert 0.05 < found.mask[inside].mean() < 0.15
    # The matched filter is an independent witness.
    assert rf.evaluate(rf.vessel_response(full), found.mask, fov=inside).auc > 0.95
    assert model_path(None).stat().st_size < 3e6


@pytest.mark.parametrize(
    "change",
    [
        lambda img: img[..., 1],
        lambda img: img // 5,
        lambda img: np.where(img[..., :1] > 50, img, np.uint8(255)),
        lambda img: cv2.imdecode(cv2.imencode(".jpg", img, [cv2.IMWRITE_JPEG_QUALITY, 85])[1], 1),
    ],
    ids=["grey", "dark", "white surround", "jpeg"],
)
def test_other_cameras_give_much_the_same_mask(full, found, change):
    assert rf.evaluate(rf.segment(change(full)).mask, found.mask, fov=None).f1 > 0.9


def test_lossless_forms_and_threads_agree(photo):
    expected = rf.segment(photo, threads=1).probability
    assert np.array_equal(rf.segment(photo / 255, threads=1).probability, expected)
    np.testing.assert_allclose(rf.segment(photo, threads=3).probability, expected, atol=1e-5)


@pytest.mark.parametrize("shape", [(1, 1), (48, 48), (3, 900)])
@pytest.mark.parametrize("level", [0, 128, 255])
def test_blank_pictures_have_no_vessels(shape, level):
    blank = rf.segment(np.full(shape, level, np.uint8))
    assert blank.mask.shape == shape
    assert {"no_vessels", "ungradable"} <= blank.flags


def test_a_patch_is_segmented_like_its_photograph(full):
    small = cv2.resize(full, (700, 700), interpolation=cv2.INTER_AREA)
    box = np.s_[130:354, 120:344]
    assert rf.evaluate(rf.segment(small[box]).mask, rf.segment(small).mask[box], fov=None).f1 > 0.85


def test_a_given_field_of_view_is_obeyed(photo):
    mask = np.zeros(photo.shape[:2], bool)
    mask[100:300, 50:350] = True
    result = rf.segment(photo, fov=mask)
    assert result.mask.any()
    assert not result.mask[~mask].any()
    assert (result.fov.center, result.fov.radius) == ((199.5, 199.5), 150)


@pytest.mark.parametrize("method", ["unet", "kmeans", "svm"])
def test_a_region_does_not_change_the_scale(photo, method):
    region = np.hypot(*(np.indices(photo.shape[:2]) - 150)) < 50
    part = rf.segment(photo, method, fov=region)
    assert part.mask.any()
    assert np.array_equal(part.mask, rf.segment(photo, method).mask & region)
    assert np.array_equal(part.fov.mask, region)


def test_a_threshold(photo):
    areas = []
    for threshold in (0.2, np.float32(0.75), "otsu"):
        result = rf.segment(photo, threshold=threshold)
        assert threshold in (result.threshold, "otsu")
        assert np.array_equal(result.mask, result.probability > result.threshold)
        areas.append(result.mask.sum())
    assert areas[0] > areas[2] > areas[1]
    for method, bad in (("unet", 128), ("unet", "auto"), ("kmeans", 0.5)):
        with pytest.raises(ValueError, match="threshold"):
            rf.segment(photo, method, threshold=bad)


def test_a_model_for_another_task_is_refused(photo, tmp_path):
    replace(rf.load_model(), task="landmarks", outputs=("fovea",)).save(tmp_path / "other")
    assert rf.load_model(tmp_path / "other").outputs == ("fovea",)
    with pytest.raises(ValueError, match="needs a vessel model; got one for landmarks"):
        rf.segment(photo, model=tmp_path / "other")


@needs_fork
def test_works_after_a_fork_and_without_keras():
    code = """
        import multiprocessing, sys, numpy as np, retina_filters as rf
        img = np.random.default_rng(0).random((100, 100))
        def work(threads):
            return rf.segment(img, threads=threads).mask.tobytes()
        expected = work(2)
        with multiprocessing.get_context("fork").Pool(1) as pool:
            print(pool.map(work, [None, 2]) == [expected] * 2, "keras" in sys.modules)
    """
    assert python(code).stdout.split() == ["True", "False"]


@needs_fork
@pytest.mark.parametrize("in_child", ["pass", "rf.segment(img, threads=2)"])
def test_a_forked_child_exits_normally(in_child):
    code = f"""
        import os, signal, sys, numpy as np, retina_filters as rf
        img = np.random.default_rng(0).random((100, 100))
        rf.segment(img, threads=2)
        if os.fork() == 0:
            signal.alarm(60)
            {in_child}
            sys.exit(7)
        print(os.waitstatus_to_exitcode(os.wait()[1]))
    """
    assert python(code).stdout.strip() == "7"


def test_bad_models_never_fall_back(photo, tmp_path):
    with pytest.raises(FileNotFoundError):
        rf.segment(photo, model=tmp_path / "missing")
    (tmp_path / "cut").write_bytes(model_path(None).read_bytes()[:100000])
    with pytest.raises(ValueError, match="damaged"):
        rf.segment(photo, model=tmp_path / "cut")
    with zipfile.ZipFile(tmp_path / "newer", "w") as archive:
        archive.writestr("settings.json", json.dumps({"format_version": 99}))
    with pytest.raises(ValueError, match="format version 99"):
        rf.segment(photo, model=tmp_path / "newer")
    with pytest.raises(ValueError, match="method must be one of"):
        rf.segment(photo, method="vit")


def test_a_copy_of_a_photograph_is_recognised(full, photo):
    known = [fingerprint(as_photograph(full))]
    assert is_among(as_photograph(photo), known)
    assert not is_among(as_photograph(photo[::-1]), known)
