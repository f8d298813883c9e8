"""What a user of NumPy, pandas and notebooks expects of the public names."""

import inspect
import pickle
import subprocess
import sys
from dataclasses import astuple

import numpy as np
import pytest

import retina_filters as rf
from retina_filters.files.write import write_image

TAKERS = {
    "detect_fov": lambda img, _: rf.detect_fov(img).mask,
    "enhance": lambda img, _: rf.enhance(img),
    "examine": lambda img, _: rf.examine(img).to_dict(),
    "locate": lambda img, _: rf.locate(img).disc,
    "measure": lambda img, mask: rf.measure(mask, fov=None, img=img).calibre_px,
    "overlay": rf.overlay,
    "quality": lambda img, _: rf.quality(img).sharpness,
    "robustness": lambda img, mask: astuple(rf.robustness(img, mask, mask, fov=mask)),
    "segment": lambda img, _: rf.segment(img).probability,
    "vessel_response": lambda img, _: rf.vessel_response(img),
}
FUNCTIONS = {name: one for name in rf.__all__ if inspect.isfunction(one := getattr(rf, name))}


@pytest.fixture(scope="module")
def eye(photo):
    return rf.examine(photo)


def test_whatever_takes_a_photograph_takes_its_path(photo, eye, tmp_path):
    assert set(TAKERS) == {
        name for name, one in FUNCTIONS.items() if "img" in inspect.signature(one).parameters
    }
    path, mask = tmp_path / "eye.png", eye.segmentation.mask
    write_image(path, photo)
    for name, call in TAKERS.items():
        np.testing.assert_equal(call(path, mask), call(photo, mask), err_msg=name)
    assert rf.quality(str(path)).sharpness == rf.quality(photo).sharpness
    with pytest.raises(FileNotFoundError, match="absent"):
        rf.segment(tmp_path / "absent.png")


def test_rows_make_a_data_frame(eye):
    pandas = pytest.importorskip("pandas")
    rejected = rf.examine(np.zeros((64, 64, 3), np.uint8))
    table = pandas.DataFrame([eye.to_dict(), rejected.to_dict()])
    assert list(table["status"]) == ["ok", "rejected"]
    assert table["density"].dtype == float
    assert list(table["density"].isna()) == [False, True]


def test_a_pickle_leaves_the_photograph_behind(photo, eye):
    stored = pickle.dumps(eye)
    assert photo[235].tobytes() not in stored
    loaded = pickle.loads(stored)
    np.testing.assert_equal(loaded.to_dict(), eye.to_dict())
    for before, after in ((eye, loaded), (eye.segmentation, loaded.segmentation)):
        assert before._repr_png_().startswith(b"\x89PNG")
        assert after._repr_png_() is None
        np.testing.assert_array_equal(after.preview(photo), before.preview())
        with pytest.raises(ValueError, match=r"preview\(img\)"):
            after.preview()
        with pytest.raises(ValueError, match="shape"):
            after.preview(photo[1:])


def test_small_scores_pickle_small_and_still_pool():
    values = np.random.default_rng(0).random((16, 16))
    scores = rf.evaluate(values, values.T > 0.7, fov=None)
    stored = pickle.dumps(scores)
    assert len(stored) < 10_000
    loaded = pickle.loads(stored)
    np.testing.assert_equal(astuple(loaded.curves), astuple(scores.curves))
    assert rf.Pool([loaded, scores]).pooled == rf.Pool([scores, scores]).pooled


def test_a_written_mask_is_read_back(eye, tmp_path):
    found, path = eye.segmentation, tmp_path / "new" / "mask.PNG"
    for mask in (found.mask, found.fov.mask, eye.landmarks.disc, found.mask & False):
        rf.write_mask(path, mask.T.astype(np.uint8))
        np.testing.assert_array_equal(rf.read_mask(path), mask.T)
    with pytest.raises(ValueError, match=r"\.png"):
        rf.write_mask(tmp_path / "mask.jpg", found.mask)
    with pytest.raises(ValueError, match="Threshold it"):
        rf.write_mask(path, found.probability)
    with pytest.raises(TypeError, match="path must be"):
        rf.write_mask(found.mask, path)


def test_signatures_spell_out_no_alias_and_no_address():
    for name in set(rf.__all__) - {"Stopped"}:
        signature = str(inspect.signature(getattr(rf, name)))
        assert not [part for part in ("numpy.", "Union[", " at 0x") if part in signature], name


def test_importing_gives_the_datasets_and_no_slow_library():
    program = "import sys, retina_filters as rf; rf.datasets.load_dataset; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"cv2", "scipy", "matplotlib", "onnxruntime", "pandas"} & {*loaded}


def test_version(cli):
    result = cli("--version")
    assert (result.exit_code, result.output) == (0, f"retina-filters {rf.__version__}\n")
