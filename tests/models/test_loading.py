from dataclasses import replace

import numpy as np
import pytest

import retina_filters as rf
from retina_filters.models.loading import model_path


@pytest.mark.parametrize(
    ("kind", "damage", "message"),
    [
        ("unet", {"graph": b"no graph"}, "its network is damaged"),
        ("unet", {"outputs": ("vessel", "disc")}, "each pixel and output"),
        ("svm", {"table": np.zeros((3, 4), np.float32)}, "its table"),
        ("svm", {"table": np.full((3, 3), np.nan, np.float32)}, "its table"),
    ],
)
def test_a_model_is_checked_when_it_is_loaded(tmp_path, kind, damage, message):
    replace(rf.load_model(model_path(None, kind)), **damage).save(tmp_path / "model")
    with pytest.raises(ValueError, match=message):
        rf.load_model(tmp_path / "model")
