"""Odd pictures and damaged files get an answer or a clear error, never a crash."""

import contextlib

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import retina_filters as rf
from helpers.encoders import DEEP, LOSSLESS, LOSSY
from helpers.paths import STORED
from helpers.strategies import generators, images, masks, shapes

WRITERS = [
    *LOSSLESS.values(),
    *LOSSY.values(),
    lambda rgb: DEEP["planar tiff"](rgb * np.uint16(257)),
]


@pytest.mark.filterwarnings("ignore")
@settings(max_examples=300)
@given(st.sampled_from(WRITERS), generators, st.integers(1, 6), st.sampled_from([40, 500, 10**6]))
def test_files_with_changed_bytes(tmp_path, photo, write, random, changes, within):
    data = np.frombuffer(write(photo[200:232, 100:140].copy()), np.uint8).copy()
    data[random.integers(min(within, data.size), size=changes)] = random.integers(256, size=changes)
    (tmp_path / "damaged").write_bytes(data.tobytes())
    with contextlib.suppress(ValueError):
        pixels = rf.read_image(tmp_path / "damaged")
        assert pixels.shape[2:] in ((), (3,))


@settings(max_examples=25)
@given(st.data(), shapes(70), st.sampled_from(["unet", "kmeans", "fcm", "kmeans-svm"]))
def test_any_picture_with_any_field_of_view(source, shape, method):
    img, fov = source.draw(images((*shape, 3))), source.draw(masks(shape))
    found = rf.segment(img, method, fov=fov)
    assert not found.mask[~fov].any()
    assert found.probability is None or np.isfinite(found.probability).all()
    assert np.isfinite(found.quality.sharpness)
    assert 0 <= rf.measure(found.mask, fov=found.fov).density <= 1
    assert 0 <= rf.enhance(img, fov=fov).min() <= rf.enhance(img, fov=fov).max() <= 1


@settings(max_examples=300)
@given(generators, st.sampled_from([np.s_[:60], np.s_[-250:], np.s_[:]]))
def test_a_model_with_changed_bytes_is_refused_or_unharmed(tmp_path, random, part):
    path = STORED / "0.1.0/unet.rfmodel"
    data = np.fromfile(path, np.uint8)
    data[part][random.integers(data[part].size, size=2)] = random.integers(256, size=2)
    data.tofile(tmp_path / "damaged")
    with contextlib.suppress(ValueError):
        found, sound = rf.load_model(tmp_path / "damaged"), rf.load_model(path)
        assert vars(found).items() <= vars(sound).items()
