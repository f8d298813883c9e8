"""The whole of `segment`, beside one bare pass of the paper's network."""

import numpy as np
import pytest

import retina_filters as rf
from workloads import CORES, FRAMES, photograph


@pytest.mark.parametrize("size", FRAMES)
def bench_segment(measure, size):
    measure("segment", lambda: rf.segment(photograph(size)))


def bench_paper_network(measure):
    pytest.importorskip("keras", reason="needs the train extra")
    import onnxruntime

    from retina_filters.training.networks import paper_network
    from retina_filters.training.onnx_graph import onnx_graph

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = CORES
    session = onnxruntime.InferenceSession(onnx_graph(paper_network()), options)
    inputs = {"inputs": np.zeros((1, 584, 876, 1), np.float32)}
    measure("segment", lambda: session.run(None, inputs))
