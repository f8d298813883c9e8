"""A model file is small when unpacked, self-contained, and sound."""

import io
import struct
import tracemalloc
import zipfile

import numpy as np
import pytest

import retina_filters as rf
from retina_filters.models.runtime import check_graph

CHANNELS = 100  # ONNX Runtime treats smaller weights differently


def field(number, payload):
    """One short length-delimited field of a protocol buffer."""
    size = len(payload)
    length = [size] if size < 128 else [size & 127 | 128, size >> 7]
    return bytes([number << 3 | 2, *length]) + payload


def small_graph(floor=2.0, location=None):
    """ONNX for y = max(x, w), where w is stored in the graph, or in the file `location`."""
    weight = bytes([8, CHANNELS, 16, 1]) + field(8, b"w")
    if location:
        weight += field(13, field(1, b"location") + field(2, location.encode())) + b"\x70\x01"
    else:
        weight += field(9, np.full(CHANNELS, floor, "<f4").tobytes())
    node = field(1, b"x") + field(1, b"w") + field(2, b"y") + field(4, b"Max")
    x, y = (field(1, name) + field(2, field(1, b"\x08\x01")) for name in (b"x", b"y"))
    graph = field(1, node) + field(2, b"g") + field(5, weight) + field(11, x) + field(12, y)
    return b"\x08\x08" + field(8, b"\x10\x11") + field(7, graph)


def test_a_graph_with_its_own_weights_passes():
    check_graph(small_graph(), CHANNELS, CHANNELS, 8)
    with pytest.raises(ValueError, match="finite"):
        check_graph(small_graph(np.inf), CHANNELS, CHANNELS, 8)


@pytest.mark.parametrize("location", ["w.bin", "{folder}/w.bin", "../..{folder}/w.bin"])
def test_a_graph_cannot_read_weights_from_another_file(tmp_path, monkeypatch, location):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "w.bin").write_bytes(bytes(4 * CHANNELS))
    with pytest.raises(ValueError, match="self-contained"):
        check_graph(small_graph(location=location.format(folder=tmp_path)), CHANNELS, CHANNELS, 8)


def test_a_graph_must_fit_its_settings():
    graph = small_graph()
    for arguments, cause in [
        ((graph[:-9], CHANNELS, CHANNELS, 8), "damaged"),
        ((b"", CHANNELS, CHANNELS, 8), "damaged"),
        ((graph, 3, CHANNELS, 8), "does not fit"),
        ((graph, CHANNELS, 1, 8), "each pixel and output"),
        ((graph, CHANNELS, CHANNELS, 0), "stride"),
    ]:
        with pytest.raises(ValueError, match=cause):
            check_graph(*arguments)


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_an_understated_size_costs_no_memory(tmp_path, method):
    size = 20_000_000
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        archive.writestr("settings.json", bytes(size))
    data = buffer.getvalue().replace(struct.pack("<I", size), struct.pack("<I", 100))
    (tmp_path / "model").write_bytes(data)
    tracemalloc.start()
    try:
        with pytest.raises(ValueError, match=r"damaged|Deflate"):
            rf.load_model(tmp_path / "model")
        assert tracemalloc.get_traced_memory()[1] < size / 10
    finally:
        tracemalloc.stop()
