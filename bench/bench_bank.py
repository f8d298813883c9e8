"""The filter bank and `enhance`, beside other libraries on the same kernels and threads."""

import cv2
import numpy as np
import pytest

import retina_filters as rf
from bank_peers import BANK_PEERS
from retina_filters.filters.sizes import PRESETS, bank_for
from workloads import CORES, FRAMES, green, photograph

PAPER = {"700x605": bank_for(PRESETS["stare"]), "3504x2336": bank_for(PRESETS["hrf"])}
sizes = pytest.mark.parametrize("size", FRAMES)


def gabor_like(bank):
    scales, angles, side, _ = bank.kernels.shape
    kernels = np.array(
        [
            [
                cv2.getGaborKernel((side, side), sigma, i * np.pi / angles, 4 * sigma, 0.5, 0)
                for i in range(angles)
            ]
            for sigma in np.linspace(side / 16, side / 7, scales)
        ]
    )
    return rf.FilterBank(kernels / abs(kernels).sum(axis=(2, 3), keepdims=True))


def race(measure, group, who, size, bank, pause=False):
    gray = green(size)
    if who == "ours":
        measure(group, lambda: rf.oriented_response(gray, bank), pause=pause)
        return
    respond = BANK_PEERS[who](bank.kernels, CORES)
    result = measure(group, lambda: respond(gray), pause=pause)
    np.testing.assert_allclose(result, rf.oriented_response(gray, bank), atol=1e-4)


@sizes
@pytest.mark.parametrize("who", ["ours", "our whole enhance", *BANK_PEERS])
@pytest.mark.parametrize("pause", [False, True], ids=["busy", "after a pause"])
def bench_dolph_chebyshev(measure, size, who, pause):
    group = f"Dolph-Chebyshev {size}" + pause * ", after a pause"
    if who == "our whole enhance":
        measure(group, lambda: rf.enhance(photograph(size)), pause=pause)
    else:
        race(measure, group, who, size, PAPER[size], pause)


@sizes
@pytest.mark.parametrize("who", ["ours", *BANK_PEERS])
def bench_gabor(measure, size, who):
    race(measure, f"Gabor {size}", who, size, gabor_like(PAPER[size]))


@sizes
@pytest.mark.parametrize("threads", range(1, CORES + 1))
def bench_threads(measure, size, threads):
    gray = green(size)
    measure(f"Threads {size}", lambda: rf.oriented_response(gray, PAPER[size], threads=threads))
