import time

import pytest


@pytest.fixture
def measure(benchmark):
    """Times `call` in a table named `group`, for about two seconds, and returns its result."""

    def run(group, call, *, pause=False):
        benchmark.group = group
        time.sleep(0.3)  # the last contender's threads may still be spinning
        call()
        start = time.perf_counter()
        call()
        rounds = min(300, round(2 / (time.perf_counter() - start + 0.25 * pause)))
        setup = (lambda: time.sleep(0.25)) if pause else None
        return benchmark.pedantic(call, setup=setup, rounds=max(rounds, 1 + pause))

    return run
