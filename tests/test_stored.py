"""Files that earlier releases wrote still open, and give what they gave then."""

import numpy as np
import pytest

import retina_filters as rf
from helpers.paths import STORED
from retina_filters.photograph.sample import sample_photograph
from stored.outputs import outputs, pictures


def test_a_version_1_network(photo, tmp_path):
    expected = np.load(STORED / "0.1.0/probability.npy")
    rf.load_model(STORED / "0.1.0/unet.rfmodel").save(tmp_path / "again")
    for path in (STORED / "0.1.0/unet.rfmodel", tmp_path / "again"):
        found = rf.segment(photo, model=path).probability[::16, ::16]
        np.testing.assert_allclose(found, expected, atol=1e-3)


@pytest.mark.parametrize("kind", ["large", "small", "crop"])
def test_the_models_and_the_enhancement_of_0_2_0(kind):
    found = outputs(STORED / "0.2.0", pictures(rf.read_image(sample_photograph()))[kind])
    with np.load(STORED / f"0.2.0/{kind}.npz") as expected:
        assert set(found) == set(expected)
        for name, values in expected.items():
            if values.dtype == bool:  # another CPU's rounding may move a pixel at the threshold
                assert np.count_nonzero(found[name] != values) <= 2e-4 * values.sum(), name
            else:
                tolerance = 1e-5 if name.startswith("enhance") else 1e-3
                np.testing.assert_allclose(found[name], values, atol=tolerance, err_msg=name)
