"""The surrogate for the partial AUC whose weights have a fixed length."""

import numpy as np
import pytest

from rocbook.benchmark.losses import FixedLengthRanker, PartialRanker

Y = np.arange(200) < 50
X = np.random.default_rng(0).normal(size=(200, 2)) + np.outer(Y, [0.8, 0.3])


def loss(weights):
    highest = np.sort(X[~Y] @ weights)[-15:]
    return np.logaddexp(0, -np.subtract.outer(X[Y] @ weights, highest)).mean()


@pytest.mark.parametrize("length", [0.1, 3.0])
def test_no_direction_has_a_lower_loss(length):
    angles = np.linspace(0, 2 * np.pi, 720)
    circle = length * np.column_stack([np.cos(angles), np.sin(angles)])
    weights = FixedLengthRanker(0.1, length).fit(X, Y).coef_
    assert np.linalg.norm(weights) == pytest.approx(length)
    assert loss(weights) <= min(map(loss, circle)) + 1e-5


def test_the_penalised_weights_vanish_on_the_same_data():
    assert np.linalg.norm(PartialRanker(0.1, alpha=0.01).fit(X, Y).coef_) < 1e-3
