"""The reference as a program. The tests of each kernel use it as their oracle."""

import re
from pathlib import Path

import numpy as np
import pytest
from scipy import stats

from roclib import EvolutionStrategy, RogerClassifier, SplitErrorMLP, reference


def test_it_runs_as_a_module_and_as_a_file(run_python):
    output = run_python("-m", "roclib.reference")
    assert run_python(Path(reference.__file__)) == output
    standard, balanced = map(float, re.findall(r"sensitivity ([\d.]+),", output))
    assert balanced > standard + 0.1


def test_roger_finds_as_good_a_direction_as_the_estimator(sample, rng):
    X, y = sample
    weights = reference.roger(X, y, rng, max_evaluations=3000)
    model = RogerClassifier(max_evaluations=3000, random_state=0).fit(X, y)
    assert reference.auc(y, X @ weights) == pytest.approx(model.history_[0, -1], abs=0.003)
    assert weights @ model.coef_[0] == pytest.approx(1, abs=0.05)


def test_the_strategy_converges_at_the_rate_of_the_compiled_one(rng):
    def fitness(genes):
        return -np.sum((genes - 2) ** 2, axis=-1)

    def compiled(seed):
        strategy = EvolutionStrategy(4, random_state=seed)
        for _ in range(15):
            strategy.tell(fitness(strategy.ask()))
        return strategy.parents[0]

    plain = [reference.evolution_strategy(fitness, 4, rng, max_evaluations=750) for _ in range(25)]
    plain, fast = fitness(np.array(plain)), fitness(np.array([compiled(s) for s in range(100)]))
    assert np.median(plain) > -0.1
    assert stats.ks_2samp(plain, fast).pvalue > 0.001


def test_from_the_same_random_numbers_it_trains_the_estimators_network(sample):
    X, y = sample
    rng = np.random.default_rng(np.random.SeedSequence(0).spawn(1)[0])
    start = reference.initial_weights(3, 5, rng)
    weights = reference.backpropagate(X, y, start, (30, 60), eta=0.03 / 2, n_epochs=200)
    model = SplitErrorMLP(n_epochs=200, standardize=False, random_state=0).fit(X, y)
    scores = reference.network_score(X, weights)
    np.testing.assert_allclose(scores, model.decision_function(X), atol=1e-4)
