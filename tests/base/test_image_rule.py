import numpy as np
import pytest

import retina_filters as rf
from retina_filters.base.image_rule import as_mask

FORMS = {
    "uint16": lambda img: img * np.uint16(257),
    "big-endian": lambda img: (img * np.uint16(257)).astype(">u2"),
    "float32": lambda img: img / np.float32(255),
    "float64": lambda img: img / 255,
    "rgba": lambda img: np.dstack([img, img[..., 0]]),
    "fortran": np.asfortranarray,
    "reversed": lambda img: img[::-1, ::-1, ::-1].copy()[::-1, ::-1, ::-1],
    "strided": lambda img: img.repeat(2, axis=1)[:, ::2],
    "unaligned": lambda img: np.frombuffer(b"\0" + (img / 255).tobytes(), offset=1).reshape(
        img.shape
    ),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("preset", [None, "stare"])
def test_lossless_forms_give_the_same_bits(photo, form, preset):
    assert np.array_equal(
        rf.enhance(FORMS[form](photo), preset=preset), rf.enhance(photo, preset=preset)
    )


def test_grey_forms_give_the_same_bits(photo):
    grey = photo[..., 1]
    for form in (grey[..., None], np.dstack([grey] * 3), (grey / 255).astype(np.float16)):
        fov = rf.detect_fov(grey)
        assert np.array_equal(rf.enhance(form, fov=fov), rf.enhance(grey))


def test_12_bits_in_16_with_opaque_alpha(photo):
    twelve = np.rint(photo * (4095 / 255)).astype(np.uint16)
    rgba = np.dstack([twelve, np.full(photo.shape[:2], 65535, np.uint16)])
    assert np.array_equal(rf.enhance(rgba, fov=rf.detect_fov(photo)), rf.enhance(photo))


@pytest.mark.parametrize(
    ("img", "error", "cause"),
    [
        (np.zeros((0, 5, 3), np.uint8), ValueError, "empty"),
        (np.full((9, 9), np.nan), ValueError, "NaN"),
        (np.full((9, 9), np.inf), ValueError, "infinite"),
        (np.full((9, 9), 255.0), ValueError, "divide by 255"),
        (np.full((9, 9), -1.0), ValueError, "span 0-1"),
        (np.zeros((3, 9, 9), np.uint8), ValueError, "channels-first"),
        (np.zeros((2, 9, 9, 3), np.uint8), ValueError, "shape"),
        (np.zeros((9, 9), np.int64), TypeError, "int64"),
        (np.zeros((9, 9), bool), TypeError, "bool"),
        (None, TypeError, "NoneType"),
        (np.broadcast_to(0.0, (20000, 20000)), ValueError, "150 megapixels"),
    ],
)
def test_bad_arrays_are_refused_by_cause(img, error, cause):
    with pytest.raises(error, match=f"img .*{cause}"):
        rf.enhance(img)


def test_a_filter_of_one_channel_takes_no_path():
    with pytest.raises(TypeError, match=r"gray .*read_image"):
        rf.frangi("eye.jpg")


@pytest.mark.parametrize("top", [True, 1, np.uint8(255), 1.0])
def test_mask_forms(top):
    assert np.array_equal(as_mask(np.eye(3, dtype=bool) * top), np.eye(3))


@pytest.mark.parametrize(
    "values", [[0, 0.3, 1], [0, np.nan, 1], [3, 253, 3], [-1, 1, 1], [-1, 0, 0]]
)
def test_other_arrays_are_no_masks(values):
    with pytest.raises(ValueError, match="must be a mask"):
        as_mask([values])
