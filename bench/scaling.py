"""Prints each function's serial share, and the gain that Amdahl's law predicts for 16 cores."""

import timeit

import retina_filters as rf
from accuracy import row
from workloads import CORES, FRAMES, green, photograph

MANY_CORES = 16
BANK = rf.dolph_chebyshev_bank([1, 1.5, 2, 2.5, 3])


def jobs(size):
    img, plane = photograph(size), green(size)
    found = rf.segment(img)
    return {
        "oriented_response": lambda threads: rf.oriented_response(plane, BANK, threads=threads),
        "enhance": lambda threads: rf.enhance(img, threads=threads),
        "segment": lambda threads: rf.segment(img, threads=threads),
        "measure": lambda threads: rf.measure(found.mask, fov=found.fov, img=img, threads=threads),
        "examine": lambda threads: rf.examine(img, threads=threads),
    }


def best_ms(job, threads):
    return 1000 * min(timeit.repeat(lambda: job(threads), number=1, repeat=15))


if __name__ == "__main__":
    row("", "One thread", f"{CORES} threads", "Gain", "Serial share", f"Gain on {MANY_CORES}")
    for size in FRAMES:
        for name, job in jobs(size).items():
            alone, together = best_ms(job, 1), best_ms(job, CORES)
            serial = max(0, (together / alone - 1 / CORES) / (1 - 1 / CORES))
            gains = alone / together, 1 / (serial + (1 - serial) / MANY_CORES)
            times = f"{alone:.3g} ms", f"{together:.3g} ms"
            row(
                f"`{name}`, {size}", *times, f"{gains[0]:.2f}×", f"{serial:.0%}", f"{gains[1]:.1f}×"
            )
