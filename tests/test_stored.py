"""Files that earlier releases wrote still open, and give what they gave then."""

from pathlib import Path

import numpy as np

import retina_filters as rf

STORED = Path(__file__).parent / "stored"


def test_a_version_1_network(photo, tmp_path):
    """Release 0.1.0 fitted it to the model-labelled sample photograph, and gave these values."""
    expected = np.load(STORED / "unet-v1-probability.npy")
    rf.load_model(STORED / "unet-v1.rfmodel").save(tmp_path / "again")
    for path in (STORED / "unet-v1.rfmodel", tmp_path / "again"):
        found = rf.segment(photo, model=path).probability[::16, ::16]
        np.testing.assert_allclose(found, expected, atol=1e-3)
