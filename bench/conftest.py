import time
import timeit

import pytest


@pytest.fixture
def measure(benchmark):
    """Times `call` in a table named `group`, for about two seconds, and returns its result."""

    def run(group, call, *, pause=False):
        benchmark.group = group
        time.sleep(0.3)  # the last contender's threads may still be spinning
        warm_up = timeit.timeit(call, number=1)
        seconds = warm_up if warm_up > 1 else timeit.timeit(call, number=1)
        rounds = min(300, round(2 / (seconds + 0.25 * pause)))
        setup = (lambda: time.sleep(0.25)) if pause else None
        return benchmark.pedantic(call, setup=setup, rounds=max(rounds, 3 if seconds < 3 else 1))

    return run
