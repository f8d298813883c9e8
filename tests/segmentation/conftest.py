import pytest

import retina_filters as rf
from retina_filters.photograph.sample import sample_photograph


@pytest.fixture(scope="session")
def full():
    return rf.read_image(sample_photograph())


@pytest.fixture(scope="session")
def found(full):
    return rf.segment(full)
