"""Any value for any option gives a sound answer or a clear refusal."""

import math
from dataclasses import fields, is_dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import retina_filters as rf
from helpers.strategies import images, masks, shapes

ODD = [0, -1, 1, 2, 3, 255, 256, 2**31, 2**70, 10**400, 0.0, 0.5, 0.7, 2.5, 1e-300, 1e29, 1e308]
ODD += [math.nan, math.inf, True, None, "3", "otsu", [], [1, 2], np.int8(5), np.float16(3), 1j]


def filtering(make):
    return lambda gray, _, **options: rf.oriented_response(gray, make(**options))


def picture_only(function):
    return lambda gray, _, **options: function(gray, **options)


CALLS = {
    "dolph_chebyshev_bank": (
        filtering(lambda scales=2, **rest: rf.dolph_chebyshev_bank(scales, **rest)),
        "scales width length angles",
    ),
    "gabor_bank": (filtering(rf.gabor_bank), "sigmas wavelength aspect angles"),
    "gaussian_bank": (filtering(rf.gaussian_bank), "sigmas length angles"),
    "line_bank": (filtering(rf.line_bank), "length angles"),
    "clahe": (picture_only(rf.clahe), "clip tiles fov threads"),
    "frangi": (picture_only(rf.frangi), "sigmas beta gamma bright_vessels threads"),
    "top_hat": (picture_only(rf.top_hat), "radius threads"),
    "continual_line_response": (picture_only(rf.continual_line_response), "length angles"),
    "enhance": (picture_only(rf.enhance), "fov preset bank bright_vessels threads"),
    "detect_fov": (picture_only(rf.detect_fov), "method threads"),
    "FuzzyCMeans": (
        lambda gray, _, **options: rf.segment(gray, rf.FuzzyCMeans(**options)),
        "clusters fuzziness enhancement",
    ),
    "measure": (
        lambda _, mask, **options: rf.measure(mask, fov=None, **options),
        "pixel_size_um",
    ),
    "evaluate": (
        lambda gray, mask, **options: rf.evaluate(rf.clahe(gray), mask, fov=None, **options),
        "threshold",
    ),
    "robustness": (
        lambda gray, mask, **options: rf.robustness(gray, ~mask, mask, fov=mask, **options),
        "thick_from_px",
    ),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", CALLS)
@settings(max_examples=2)
@given(source=st.data(), shape=shapes(20, 20))
def test_odd_options(name, source, shape):
    call, options = CALLS[name]
    gray, mask = source.draw(images(shape)), source.draw(masks(shape))
    for option in options.split():
        for value in ODD:
            try:
                result = call(gray, mask, **{option: value})
            except (TypeError, ValueError) as error:
                assert option.removesuffix("s") in str(error), (option, value)
                continue
            parts = (
                [getattr(result, one.name) for one in fields(result)]
                if is_dataclass(result)
                else [result]
            )
            for plane in (one for one in parts if np.ndim(one) == 2):
                assert plane.shape == shape
                assert np.isfinite(plane).all(), (option, value)
