import pytest

import retina_filters as rf


@pytest.fixture
def rgb(photo):
    return photo[150:230, 40:140].copy()


@pytest.fixture
def read(tmp_path):
    def read_bytes(data, reader=rf.read_image):
        path = tmp_path / "œil gauche"
        path.write_bytes(data)
        return reader(path)

    return read_bytes
