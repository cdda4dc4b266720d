"""The synthetic problem of the chapter on non-linear scores, and its scikit-learn recipe."""

import numpy as np
from scipy import stats
from sklearn.preprocessing import SplineTransformer

from rocbook.benchmark.features import piecewise
from rocbook.benchmark.folds import Split
from rocbook.experiments.nonlinear import u_sample, u_score


def test_the_risk_is_the_one_that_the_chapter_draws():
    X, y = u_sample(50_000, np.random.default_rng(0))
    risk = stats.norm.cdf(u_score(X) - 1.5)
    for group in risk < 0.2, (risk >= 0.2) & (risk < 0.8), risk >= 0.8:
        assert abs(y[group].mean() - risk[group].mean()) < 0.01


def test_splines_of_degree_one_can_represent_the_piecewise_columns():
    X, y = u_sample(300, np.random.default_rng(0))
    columns = piecewise(Split(X, y, X, y, seed=0)).X
    splines = SplineTransformer(n_knots=5, degree=1, knots="quantile").fit_transform(X)
    fitted = splines @ np.linalg.lstsq(splines, columns, rcond=None)[0]
    # The piecewise columns are rounded to multiples of 1/256.
    np.testing.assert_allclose(fitted, columns, atol=1 / 256)
