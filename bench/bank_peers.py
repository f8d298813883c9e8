"""Other libraries' ways to do the work of `oriented_response`, each tuned as an expert would."""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import onnxruntime
import scipy.fft
from onnx import TensorProto, helper, numpy_helper

from peers import units


def opencv(kernels, threads):
    """filter2D does not use threads for kernels this large, so the kernels are shared out."""
    kernels = kernels.astype(np.float32)
    pool = ThreadPoolExecutor(threads)

    def respond(gray):
        image = units(gray)
        total = np.zeros_like(image)

        def best_of(some):
            best = cv2.filter2D(image, -1, some[0])
            for kernel in some[1:]:
                np.maximum(best, cv2.filter2D(image, -1, kernel), out=best)
            return best

        for scale in kernels:
            best, *others = pool.map(best_of, np.array_split(scale, min(threads, len(scale))))
            for other in others:
                np.maximum(best, other, out=best)
            total += best
        return total / len(kernels)

    return respond


def tiled_fft(kernels, threads):
    """Overlap-save, with the kernels' spectra made once and each tile's shared by all kernels."""
    side = kernels.shape[-1]
    size = 128 if side < 32 else 256
    valid = size - side + 1
    spectra = scipy.fft.rfft2(kernels.astype(np.float32), (size, size)).conj()
    pool = ThreadPoolExecutor(threads)

    def respond(gray):
        padded = np.pad(units(gray), side // 2, mode="reflect")
        out = np.empty(gray.shape, np.float32)

        def tile(corner):
            y, x = corner
            spectrum = scipy.fft.rfft2(padded[y : y + size, x : x + size], (size, size))
            target = out[y : y + valid, x : x + valid]
            total = 0
            for scale in spectra:
                rows = scipy.fft.ifft(spectrum * scale, axis=1, overwrite_x=True)[:, : len(target)]
                total += scipy.fft.irfft(rows, axis=2, overwrite_x=True).max(axis=0)
            target[:] = total[:, : target.shape[1]] / len(spectra)

        height, width = gray.shape
        corners = [(y, x) for y in range(0, height, valid) for x in range(0, width, valid)]
        list(pool.map(tile, corners))
        return out

    return respond


def onnx_runtime(kernels, threads):
    """One convolution for all kernels, over bands that keep its output in cache."""
    scales, angles, side, _ = kernels.shape
    constants = {
        "kernels": kernels.reshape(-1, 1, side, side).astype(np.float32),
        "shape": np.array([scales, angles, -1]),
    }
    graph = helper.make_graph(
        [
            helper.make_node("Conv", ["image", "kernels"], ["each"]),
            helper.make_node("Reshape", ["each", "shape"], ["grouped"]),
            helper.make_node("ReduceMax", ["grouped"], ["best"], axes=[1]),
            helper.make_node("ReduceMean", ["best"], ["out"], axes=[0]),
        ],
        "bank",
        [helper.make_tensor_value_info("image", TensorProto.FLOAT, [1, 1, None, None])],
        [helper.make_tensor_value_info("out", TensorProto.FLOAT, None)],
        [numpy_helper.from_array(value, name) for name, value in constants.items()],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)

    def respond(gray):
        padded = np.pad(units(gray), side // 2, mode="reflect")
        rows = max(8, 32768 // gray.shape[1])
        bands = [
            session.run(None, {"image": padded[None, None, y : y + rows + side - 1]})[0].ravel()
            for y in range(0, len(gray), rows)
        ]
        return np.concatenate(bands).reshape(gray.shape)

    return respond


BANK_PEERS = {"OpenCV": opencv, "tiled FFT": tiled_fft, "ONNX Runtime": onnx_runtime}
