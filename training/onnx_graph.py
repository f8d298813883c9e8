"""Writes a Keras network as an ONNX graph.

Keras's own export needs TensorFlow on every backend, and it up-samples with tiles and transposes,
which take ONNX Runtime out of its fast memory layout.
"""

from collections.abc import Sequence
from typing import Any

import keras
import numpy as np
from keras import layers
from onnx import TensorProto, helper, numpy_helper

from retina_filters.base.arrays import Array
from retina_filters.training.networks import LogOdds

OPSET, IR_VERSION = 17, 8


def onnx_graph(network: keras.Model) -> bytes:
    """From (1, height, width, channels) to logits, for the layers of networks.py."""
    graph = _Graph()
    names = {network.inputs[0].name: graph.add("Transpose", ["inputs"], perm=[0, 3, 1, 2])}
    for layer in network.layers[1:]:
        sources = [names[tensor.name] for tensor in keras.tree.flatten(layer.input)]
        names[layer.output.name] = _translate(layer, sources, graph)
    logits = graph.add("Transpose", [names[network.outputs[0].name]], perm=[0, 2, 3, 1])

    def tensor(name: str, channels: int) -> Any:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, [1, "h", "w", channels])

    inputs, outputs = (
        [tensor("inputs", network.input_shape[-1])],
        [tensor(logits, network.output_shape[-1])],
    )
    model = helper.make_model(
        helper.make_graph(graph.nodes, "network", inputs, outputs, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
    )
    return bytes(model.SerializeToString())


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, kind: str, sources: Sequence[str | Array], **attributes: Any) -> str:
        """Append a node, and return its output's name. An array among `sources` is a constant."""
        names = [one if isinstance(one, str) else self._constant(one) for one in sources]
        output = f"{kind}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(kind, names, [output], **attributes))
        return output

    def _constant(self, array: Array) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(array, name))
        return name


def _translate(layer: Any, sources: list[str], graph: _Graph) -> str:
    match layer:
        case layers.Conv2D() | layers.Conv2DTranspose():
            kernel, *bias = layer.get_weights()
            margin = (layer.kernel_size[0] - layer.strides[0]) // 2  # "same", on whole strides
            convolved = graph.add(
                "Conv" if isinstance(layer, layers.Conv2D) else "ConvTranspose",
                [*sources, kernel.transpose(3, 2, 0, 1), *bias],
                strides=layer.strides,
                pads=[margin] * 4,
            )
            is_rectified = layer.activation is keras.activations.relu
            return graph.add("Relu", [convolved]) if is_rectified else convolved
        case layers.BatchNormalization():
            weights = layer.get_weights()
            return graph.add("BatchNormalization", [*sources, *weights], epsilon=layer.epsilon)
        case layers.UpSampling2D():
            return graph.add(
                "Resize",
                [*sources, "", np.array([1, 1, *layer.size], np.float32)],
                coordinate_transformation_mode="asymmetric",
                nearest_mode="floor",
            )
        case layers.MaxPooling2D():
            return graph.add(
                "MaxPool", sources, kernel_shape=layer.pool_size, strides=layer.strides
            )
        case layers.Concatenate():
            return graph.add("Concat", sources, axis=1)
        case layers.ReLU():
            return graph.add("Relu", sources)
        case layers.Add():
            return graph.add("Add", sources)
        case LogOdds():
            difference = np.array([-1, 1], np.float32).reshape(1, 2, 1, 1)
            return graph.add("Conv", [*sources, difference])
        case layers.Dropout():
            return sources[0]
    raise TypeError(f"cannot export a {type(layer).__name__} layer")
