import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import retina_filters as rf
from helpers.processes import needs_fork, python
from retina_filters.base.threads import MAX_THREADS, cpu_quota

needs_openmp = pytest.mark.skipif(not rf.build_info().openmp, reason="built without OpenMP")


def test_the_gil_is_released():
    gray, bank = np.zeros((1500, 1500), np.uint8), rf.dolph_chebyshev_bank([1, 2, 3])
    gate, ran = threading.Lock(), threading.Event()
    gate.acquire()
    other = threading.Thread(target=lambda: gate.acquire() and ran.set())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # so the other thread runs only if we let go
    try:
        other.start()
        gate.release()
        assert any(
            rf.oriented_response(gray, bank, threads=1).size and ran.is_set() for _ in range(20)
        )
    finally:
        sys.setswitchinterval(interval)
        other.join()


def test_many_python_threads_share_a_bank(photo):
    bank = rf.dolph_chebyshev_bank([1, 2])
    crops = [photo[:size, :size, 1] / 255 for size in (20, 45, 100, 300) * 4]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda crop: rf.oriented_response(crop, bank), crops))
    for crop, result in zip(crops, together, strict=True):
        assert np.array_equal(result, rf.oriented_response(crop, bank))


def test_many_python_threads_do_all_kinds_of_work(photo):
    def work(index):
        img = photo[: 200 + 40 * (index % 4), :300]
        found = rf.segment(img, ["unet", "kmeans", "svm"][index % 3], threads=1 + index % 2)
        return (
            found.mask.tobytes(),
            rf.enhance(img).tobytes(),
            rf.measure(found.mask, fov=None).length_px,
        )

    with ThreadPoolExecutor(12) as pool:
        assert list(pool.map(work, range(12))) == list(map(work, range(12)))


@needs_openmp
def test_openmp_limits_are_obeyed_and_left_alone(photo):
    with threadpool_limits(1):
        assert rf.build_info().threads == 1
    before = threadpool_info()
    rf.enhance(photo, threads=7)
    assert threadpool_info() == before


@needs_openmp
@pytest.mark.skipif(sys.platform != "linux", reason="counts threads in /proc")
@pytest.mark.parametrize(("threads", "started"), [(None, 0), (3, 2)])
def test_threads_started(threads, started):
    code = f"""
        import os, numpy as np, retina_filters as rf
        before = len(os.listdir("/proc/self/task"))
        rf.enhance(np.zeros((600, 600), np.uint8), threads={threads})
        print(len(os.listdir("/proc/self/task")) - before)
    """
    assert python(code, OMP_NUM_THREADS="1").stdout.strip() == str(started)


@needs_fork
def test_a_forked_worker_needs_no_set_up():
    code = """
        import multiprocessing, numpy as np, retina_filters as rf
        img = np.random.default_rng(0).random((300, 300))
        def work(threads):
            return rf.enhance(img, threads=threads).tobytes(), rf.build_info().threads
        expected, _ = work(2)
        with multiprocessing.get_context("fork").Pool(2) as pool:
            print(pool.map(work, [None, 2]) == [(expected, 1)] * 2)
    """
    assert python(code).stdout.strip() == "True"


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux records a fork")
def test_a_fork_before_import_is_noticed():
    code = """
        import os
        if os.fork():
            os.wait()
        else:
            import retina_filters as rf
            print(rf.build_info().threads)
    """
    assert python(code, OMP_NUM_THREADS="4").stdout.strip() == "1"


@pytest.mark.parametrize(
    ("groups", "files", "cores"),
    [
        ("0::/", {"cpu.max": "max 100000"}, MAX_THREADS),
        ("0::/", {"cpu.max": "150000 100000"}, 2),
        ("0::/job/step", {"job/cpu.max": "300000 100000", "job/step/cpu.max": "max 100000"}, 3),
        (
            "4:cpu,cpuacct:/docker/a",
            {"cpu,cpuacct/cpu.cfs_quota_us": "50000", "cpu,cpuacct/cpu.cfs_period_us": "100000"},
            1,
        ),
        (
            "4:cpu:/",
            {"cpu/cpu.cfs_quota_us": "-1", "cpu/cpu.cfs_period_us": "100000"},
            MAX_THREADS,
        ),
    ],
)
def test_cpu_quota(tmp_path, groups, files, cores):
    tree = {f"sys/fs/cgroup/{name}": text for name, text in files.items()}
    for name, text in (tree | {"proc/self/cgroup": groups}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text + "\n")
    assert cpu_quota(tmp_path) == cores


def test_an_instruction_set_can_be_forced():
    code = "import retina_filters as rf; print(rf.build_info().simd)"
    assert python(code, RETINA_FILTERS_SIMD="baseline").stdout.strip() == "baseline"
    assert "must be one of" in python(code, RETINA_FILTERS_SIMD="mmx").stderr


def test_import_loads_no_heavy_library():
    code = """
        import sys, retina_filters.cli.app
        heavy = {"cv2", "scipy", "skimage", "pydicom", "onnxruntime", "matplotlib", "keras"}
        print(heavy & set(sys.modules))
    """
    assert python(code).stdout.strip() == "set()"
