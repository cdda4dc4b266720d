import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.neural_network import MLPRegressor

from roclib import _parallel, reference
from roclib.mlp._network import backpropagate, output_sum


def random_weights(rng, width, n_hidden):
    """Weights that float32 holds exactly."""
    shapes = (n_hidden, width + 1), (1, n_hidden + 1)
    return tuple(rng.integers(-32, 33, shape) / 64 for shape in shapes)


def flat(weights):
    return np.concatenate(weights, axis=None)


def summed_error(X, target, weights):
    """Equation 5, summed over rows that share a target."""
    return np.sum((target - np.tanh(reference.network_score(X, weights))) ** 2) / 2


@pytest.mark.parametrize("alpha", [0, 0.2])
@pytest.mark.parametrize("lambdas", [(1, 1), (30, 60), (1, 100), (7, 0.5)])
def test_the_gradient_matches_finite_differences(sample, rng, lambdas, alpha):
    X, y = sample
    start = random_weights(rng, 3, 4)

    def loss(vector):
        weights = vector[:16].reshape(4, 4), vector[16:].reshape(1, 5)
        errors = summed_error(X[y], 1, weights), summed_error(X[~y], -1, weights)
        mean = np.sum(np.divide(errors, lambdas)) / np.sum(np.divide([30, 60], lambdas))
        return mean + alpha / 2 * sum(np.sum(layer[:, :-1] ** 2) for layer in weights)

    slopes = [(loss(flat(start) + h) - loss(flat(start) - h)) / 2e-6 for h in 1e-6 * np.eye(21)]
    after, _ = backpropagate(X, y, start, lambdas, 1.0, 1, alpha)
    np.testing.assert_allclose(flat(start) - flat(after), slopes, atol=5e-6)


@given(
    n_rows=st.sampled_from([2, 15, 16, 17, 63, 64, 65, 128, 200]),
    width=st.integers(1, 18),
    n_hidden=st.integers(1, 9),
    lambdas=st.tuples(st.floats(0.01, 1000), st.floats(0.01, 1000)),
    alpha=st.sampled_from([0, 0.01, 3]),
    seed=st.integers(0, 99),
)
def test_training_is_equation_15_with_a_rescaled_rate(
    n_rows, width, n_hidden, lambdas, alpha, seed
):
    rng = np.random.default_rng(seed)
    X, y = rng.normal(size=(n_rows, width)), rng.permutation(n_rows) % 3 == 0
    start = random_weights(rng, width, n_hidden)
    eta = 0.05 / (y.sum() / lambdas[0] + (~y).sum() / lambdas[1])
    expected, errors = start, []
    for _ in range(10):
        errors.append(
            [summed_error(X[rows], t, expected) / rows.sum() for rows, t in [(y, 1), (~y, -1)]]
        )
        stepped = reference.backpropagate(X, y, expected, lambdas, eta, 1)
        for after, before in zip(stepped, expected, strict=True):
            after[:, :-1] -= 0.05 * alpha * before[:, :-1]  # The reference has no weight decay.
        expected = stepped
    weights, losses = backpropagate(X, y, start, lambdas, 0.05, 10, alpha)
    np.testing.assert_allclose(flat(weights), flat(expected), atol=1e-5)
    np.testing.assert_allclose(losses, errors, atol=2e-5)


def test_lambdas_of_1_give_plain_backpropagation(sample, rng):
    start = random_weights(rng, 3, 5)
    expected = reference.backpropagate(*sample, start, (1, 1), 0.1 / len(sample[1]), 500)
    weights, _ = backpropagate(*sample, start, (1, 1), 0.1, 500)
    assert np.abs(flat(expected) - flat(start)).max() > 0.5
    np.testing.assert_allclose(flat(weights), flat(expected), atol=1e-4)


@pytest.mark.parametrize("alpha", [0, 0.05])
def test_lambdas_of_1_take_the_same_steps_as_scikit_learn(sample, rng, alpha):
    X, y = sample
    targets, start = np.where(y, 1.0, -1.0), random_weights(rng, 3, 5)
    peer = MLPRegressor(hidden_layer_sizes=(5, 1), activation="tanh", solver="sgd", random_state=0)
    peer.set_params(alpha=alpha * len(y), momentum=0, learning_rate_init=0.1).partial_fit(
        X, targets
    )
    for layer, weights in enumerate(start):
        peer.coefs_[layer][:], peer.intercepts_[layer][:] = weights[:, :-1].T, weights[:, -1]
    for _ in range(10):
        # Its output is linear, so our output node is its second hidden layer, passed on as it is.
        peer.coefs_[2][:], peer.intercepts_[2][:] = 1, 0
        peer.partial_fit(X, targets)
    expected = [np.column_stack([peer.coefs_[i].T, peer.intercepts_[i]]) for i in (0, 1)]
    weights, _ = backpropagate(X, y, start, (1, 1), 0.1, 10, alpha)
    np.testing.assert_allclose(flat(weights), flat(expected), atol=1e-5)


def test_a_smaller_lambda_counts_as_repeated_rows(sample, rng):
    X, y = sample
    start, copies = random_weights(rng, 3, 5), np.where(y, 4, 1)
    weighted, _ = backpropagate(X, y, start, (1, 4), 0.1, 100)
    repeated, _ = backpropagate(X.repeat(copies, 0), y.repeat(copies), start, (1, 1), 0.1, 100)
    np.testing.assert_allclose(flat(weighted), flat(repeated), atol=1e-5)


@pytest.mark.parametrize("unit", [2.0**-1070, 8, 2.0**1000])
def test_only_the_ratio_of_the_lambdas_matters(sample, rng, unit):
    start = random_weights(rng, 3, 2)
    one, other = (backpropagate(*sample, start, (u, 3 * u), 0.1, 20)[0] for u in (1, unit))
    np.testing.assert_array_equal(flat(one), flat(other))


def test_pausing_for_ctrl_c_changes_nothing(sample, rng, monkeypatch):
    arguments = *sample, random_weights(rng, 3, 2), (1, 2), 0.1, 20
    whole = backpropagate(*arguments)
    monkeypatch.setattr(_parallel, "_WORK_BETWEEN_CHECKS", 1)
    np.testing.assert_equal(backpropagate(*arguments), whole)


@pytest.mark.parametrize("scale", [1e-9, 1, 30, 1e200])
def test_a_trained_network_runs_to_float64_accuracy(rng, scale):
    X, weights = scale * rng.normal(size=(5000, 3)), random_weights(rng, 3, 4)
    np.testing.assert_allclose(
        output_sum(X, *weights), reference.network_score(X, weights), atol=1e-13
    )
