"""The experiments on class weights that are not in the benchmark's protocol."""

from dataclasses import replace

import numpy as np
import pytest

from rocbook.benchmark.folds import Split
from rocbook.experiments.steering import SEARCH, THRESHOLD, aim
from rocbook.replication import gaussians
from roclib import SplitErrorMLP


@pytest.fixture(scope="module")
def split():
    X, y = gaussians.sample(0, n_positives=300, ratio=3)
    X_test, y_test = gaussians.sample(1, n_positives=2000, ratio=1)
    return Split(X, y, X_test, y_test, seed=0)


@pytest.mark.parametrize("target", [0.7, 0.95])
def test_both_methods_come_near_the_target(split, target):
    network = SplitErrorMLP(n_epochs=300, learning_rate=0.3)
    predicted = aim(network, split, target)
    for method in SEARCH, THRESHOLD:
        assert predicted[method][split.y_test].mean() == pytest.approx(target, abs=0.06)
    assert network.lambdas == "balanced"


def test_the_test_labels_are_not_used(split):
    network = SplitErrorMLP(n_epochs=100, learning_rate=0.3)
    flipped = replace(split, y_test=~split.y_test)
    np.testing.assert_equal(aim(network, split, 0.9), aim(network, flipped, 0.9))
