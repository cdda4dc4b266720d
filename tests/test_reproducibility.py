"""A seed gives the same bits whatever the CPU."""

import hashlib
import json

import numpy as np
import pytest
from numba.core.registry import cpu_target

import roclib
from roclib._seeds import spawn_streams


def numpy_extensions():
    """The vector instructions that NumPy uses here, beyond those it cannot do without."""
    return np.show_config("dicts")["SIMD Extensions"].get("found", [])


def fingerprints():
    rng, results = np.random.default_rng(0), {}
    for n_rows, width in (70, 45), (5000, 30):
        X = 4 * rng.random((n_rows, width)) - 2
        y = X[:, 0] + X[:, 1] * X[:, 2] + 3 * rng.random(n_rows) > 2
        roger = roclib.RogerClassifier(max_evaluations=1500, n_runs=3, random_state=0).fit(X, y)
        mlp = roclib.SplitErrorMLP(n_epochs=200, random_state=0).fit(X, y)
        curves = [
            roclib.roc_curve(y, column.round(), sample_weight=rng.random(n_rows))
            for column in X.T[:5]
        ]
        results |= {
            f"roger {n_rows}": [roger.runs_, roger.history_, roger.decision_function(X)],
            f"mlp {n_rows}": [mlp.hidden_weights_, mlp.loss_curve_, mlp.decision_function(X)],
            f"auc {n_rows}": [roclib.auc(y, X[:, 0]), *(curve.auc for curve in curves)],
            f"averages {n_rows}": [roclib.mean_curve(curves).tpr, roclib.median_curve(curves).tpr],
            f"impact {n_rows}": [roclib.impact(y, X[:, 1].round()).low_rows],
        }
        for options in {"init": "means", "margin": "auto"}, {"margin": 1}, {"fpr_range": (0, 0.2)}:
            roger = roclib.RogerClassifier(max_evaluations=500, random_state=0, **options).fit(X, y)
            results[f"roger {n_rows} {options}"] = [roger.runs_, roger.history_]
        for options in {}, {"smoothing": 0}, {"fpr_range": (0.05, 0.2)}:
            card = roclib.ScorecardClassifier(**options).fit(X, y)
            results[f"card {n_rows} {options}"] = [*card.cuts_, card.predict_proba(X)]
    decayed = roclib.SplitErrorMLP(n_epochs=50, alpha=0.01, learning_rate=0.3, random_state=0)
    results["decay"] = [decayed.fit(X, y).hidden_weights_]
    results["lambdas"] = [roclib.find_lambdas(decayed, X[:500, :3], y[:500], sensitivity=0.8)]
    strategy = roclib.EvolutionStrategy(19, random_state=0)
    for _ in range(100):
        strategy.tell(-np.abs(strategy.ask()).sum(axis=1))
    results["strategy"] = [strategy.parents, strategy.step_sizes]
    return {
        name: hashlib.sha256(np.concatenate(parts, axis=None).tobytes()).hexdigest()
        for name, parts in results.items()
    }


def test_a_cpu_without_modern_vector_units_gives_the_same_bits(run_python):
    # On ARM too, "generic" is LLVM's plainest CPU, and NumPy lists only what it can switch off.
    output = run_python(
        "-m",
        "tests.test_reproducibility",
        NUMBA_CPU_NAME="generic",
        NPY_DISABLE_CPU_FEATURES=" ".join(numpy_extensions()),
    )
    assert json.loads(output) == ["generic", [], fingerprints()]


def first_words(random_state, count=3):
    return [stream.generate_state(1)[0] for stream in spawn_streams(random_state, count)]


def test_a_stream_depends_on_the_seed_and_its_number_alone():
    sequence = np.random.SeedSequence(7)
    assert first_words(7) == first_words(np.int8(7)) == first_words(7, 9)[:3]
    assert first_words(7) == first_words(sequence) == first_words(sequence)
    assert len({*first_words(7), *first_words(8), *first_words(None), *first_words(None)}) == 12


def test_a_random_state_moves_on_between_uses():
    state = np.random.RandomState(0)
    assert first_words(np.random.RandomState(0), 9)[:3] == first_words(state) != first_words(state)


@pytest.mark.parametrize("learner", [roclib.RogerClassifier, roclib.SplitErrorMLP])
def test_the_seed_decides_a_fit(learner, sample):
    X, y = sample
    first, again, other = (
        learner(random_state=s).fit(X, y).decision_function(X) for s in (0, 0, 1)
    )
    assert first.tolist() == again.tolist() != other.tolist()


if __name__ == "__main__":
    cpu = cpu_target.target_context.codegen().magic_tuple()[1]
    print(json.dumps([cpu, numpy_extensions(), fingerprints()]))
