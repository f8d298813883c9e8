import numpy as np
import pytest
from hypothesis import given

from helpers.strategies import generators
from retina_filters.scoring.agreement import agreement
from retina_filters.scoring.intervals import intervals


@given(generators)
def test_the_icc_is_that_of_the_analysis_of_variance(random):
    pairs = random.normal(size=(9, 1)) + random.normal([0, 1], size=(9, 2))
    eyes, raters = 2 * pairs.mean(axis=1).var(ddof=1), 9 * pairs.mean(axis=0).var(ddof=1)
    error = (18 * pairs.var() - 8 * eyes - raters) / 8
    found = agreement(np.vstack([pairs, [np.nan, 5]]))
    assert found.icc == pytest.approx((eyes - error) / (eyes + error + 2 * (raters - error) / 9))
    assert found.correlation == pytest.approx(np.corrcoef(pairs.T)[0, 1])
    differences = pairs @ [1, -1]
    assert found.upper_limit == pytest.approx(differences.mean() + 1.96 * differences.std(ddof=1))


def test_an_interval_is_that_of_patients_and_not_of_eyes():
    def mean(values):
        return {"mean": values.mean()}

    values = np.random.default_rng(0).normal(size=100)
    found = intervals(mean, values, range(100))
    assert found["mean_high"] - found["mean_low"] == pytest.approx(0.392 * values.std(), rel=0.1)
    both_eyes = intervals(mean, values.repeat(2), np.arange(200) // 2)
    assert both_eyes == pytest.approx(found)
    assert intervals(mean, values, ["one"] * 100) == {}
