import numpy as np

from retina_filters.models.quantised import Step


def multiply_add(first, second, third):
    """With one rounding."""
    return (np.float64(first) * np.float64(second) + np.float64(third)).astype(np.float32)


def convolve(levels, zero, layer):
    if layer.step == Step.DOUBLING:
        levels = levels.repeat(2, axis=0).repeat(2, axis=1)
    stride = 2 if layer.step == Step.HALVING else 1
    margin = (layer.side - stride) // 2
    padded = np.pad(levels - zero, [(margin, margin), (margin, margin), (0, 0)]) + zero
    windows = np.lib.stride_tricks.sliding_window_view(padded, (layer.side,) * 2, axis=(0, 1))
    return np.einsum("yxcij,oijc->yxo", windows[::stride, ::stride], layer.weights.astype(int))


def run_network(levels, layers, inputs, stride):
    height, width, _ = inputs.shape
    padded = np.pad(inputs, [(0, -height % stride), (0, -width % stride), (0, 0)])
    first = multiply_add(padded, levels.gain, levels.zero + 0.5).clip(0, 255).astype(int)
    tensors, zeros = [first], [levels.zero, *(layer.zero for layer in layers)]
    for layer in layers:
        sums = convolve(tensors[layer.source], zeros[layer.source], layer)
        values = multiply_add(sums.astype(np.float32), layer.scale, layer.offset)
        if layer.residual is not None:
            values = multiply_add(tensors[layer.residual], layer.residual_scale, values)
        tensors.append(np.rint(values).clip(0, 255).astype(int))
    rows, columns, _ = values.shape
    spread = values.reshape(rows, columns, -1, 2, 2).transpose(2, 0, 3, 1, 4)
    return spread.reshape(-1, 2 * rows, 2 * columns)[:, :height, :width]
