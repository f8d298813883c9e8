"""Hypothesis strategies. Pixels come from a seed, which is far quicker than drawing each one."""

import numpy as np
from hypothesis import strategies as st
from scipy import ndimage

generators = st.integers(0, 2**32 - 1).map(np.random.default_rng)
DTYPES = (np.uint8, np.uint16, np.float32, np.float64)


def shapes(height=40, width=150):
    return st.tuples(
        st.integers(1, 3) | st.integers(1, height), st.integers(1, 3) | st.integers(1, width)
    )


@st.composite
def images(draw, shape, dtypes=DTYPES):
    """Noise, or extremes that overflow a sum if anything can."""
    values = draw(generators).random(shape)
    values = draw(st.sampled_from([values, values > 0.5, values > 0.02, 0.4 + values / 20]))
    dtype = np.dtype(draw(st.sampled_from(dtypes)))
    return (values * (np.iinfo(dtype).max if dtype.kind == "u" else 1)).astype(dtype)


@st.composite
def masks(draw, shape):
    """Speckle or blobs, never empty."""
    field = ndimage.gaussian_filter(
        draw(generators).random(shape), draw(st.sampled_from([0, 1, 4]))
    )
    return field >= np.quantile(field, draw(st.sampled_from([0.5, 0.1, 0.8, 0, 1])))
