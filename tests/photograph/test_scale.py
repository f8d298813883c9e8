import numpy as np
import pytest

from retina_filters.photograph.scale import (
    MAJOR_WIDTH_PER_DIAMETER,
    field_diameter_of_crop,
    major_width,
)


def drawn(width, side):
    """One slanting vessel."""
    rows, columns = np.indices((round(side), round(side)))
    return abs(rows - 0.3 * columns - side / 3) / np.hypot(1, 0.3) < width / 2


@pytest.mark.parametrize("width", [5, 8, 13, 20])
def test_the_width_of_a_drawn_vessel(width):
    assert major_width(drawn(width, 200)) == pytest.approx(width, abs=2)  # radii are whole


def test_a_speck_has_no_width():
    assert major_width(drawn(5, 20)) is None
    assert major_width(np.ones((30, 30), bool)) is None


@pytest.mark.parametrize("width", [15, 30, 60])
def test_a_crop_is_as_large_as_its_vessels_say(width):
    def probability_at(scale):  # like a network, it is blind to what is too wide
        return drawn(width * scale, 800 * scale) * (0.9 if width * scale < 25 else 0.3)

    assert field_diameter_of_crop(800, 800, 1.28, probability_at) == pytest.approx(
        width / MAJOR_WIDTH_PER_DIAMETER, rel=0.2
    )


@pytest.mark.parametrize(("width", "expected"), [(3, 800), (0, None)])
def test_thin_vessels_or_none(width, expected):
    found = field_diameter_of_crop(800, 800, 1.28, lambda scale: drawn(width * scale, 800 * scale))
    assert found == expected
