"""Lay out examples and weights for the kernel, and run a trained network in float64."""

import numpy as np
from numpy.typing import NDArray

from roclib._kernels.affine import affine
from roclib._kernels.lanes import WIDTH, aligned, padded
from roclib._parallel import in_slices
from roclib.mlp._kernels import TILE, Examples, Layer, train

_ROWS_AT_ONCE = 64 * TILE


def backpropagate(
    X: NDArray,
    positive: NDArray[np.bool_],
    weights: tuple[NDArray, NDArray],
    lambdas: tuple[float, float],
    rate: float,
    n_epochs: int,
    alpha: float = 0.0,
) -> tuple[tuple[NDArray, NDArray], NDArray]:
    """Train from the given hidden and output weights, each shaped (nodes, inputs and a bias).

    Returns the new weights, and the mean error of each class (Equation 8) before each update.
    """
    counts = np.array([np.count_nonzero(positive), np.count_nonzero(~positive)])
    # Only the ratio of the λs decides the solution. With their size divided out, one rate
    # serves them all.
    shares = min(lambdas) / np.array(lambdas)
    examples = Examples(*_tiled(X, positive), *(shares / np.sum(shares * counts)).astype("f4"))
    hidden, output = (_new_layer(layer, alpha) for layer in weights)
    room, errors = aligned((len(hidden.weights), TILE)), np.empty((n_epochs, 2))
    work = 2 * padded(len(X), TILE) * (len(hidden.weights) + 1) * (X.shape[1] + 20)
    for epochs in in_slices(n_epochs, work):
        train(examples, hidden, output, room, np.float32(rate), errors[epochs])  # type: ignore[arg-type]
    return (hidden.weights.astype(np.float64), output.weights.astype(np.float64)), errors / counts


def output_sum(X: NDArray, hidden: NDArray, output: NDArray) -> NDArray[np.float64]:
    """The output node's weighted sum v of Equation 4, before its tanh."""
    sums = np.empty(len(X))
    for first in range(0, len(X), _ROWS_AT_ONCE):
        rows = slice(first, first + _ROWS_AT_ONCE)
        activations = _tanh(affine(X[rows], hidden[:, :-1], hidden[:, -1]))
        sums[rows] = affine(activations, output[:, :-1], output[:, -1])[:, 0]
    return sums


def _tanh(x: NDArray) -> NDArray:
    """To float64's accuracy and, unlike np.tanh, with the same last digit on every CPU."""
    small = np.clip(x, -20, 20) / 16
    fraction = np.full_like(small, 21)
    for odd in range(19, 0, -2):  # Lambert's continued fraction
        fraction = odd + small * small / fraction
    result = small / fraction
    for _ in range(4):  # tanh 2a from tanh a
        result = 2 * result / (1 + result * result)
    return result


def _tiled(X: NDArray, positive: NDArray[np.bool_]) -> tuple[NDArray, NDArray]:
    n_tiles = padded(len(X), TILE) // TILE
    tiles, targets = aligned((n_tiles, X.shape[1], TILE)), aligned((n_tiles, TILE))
    whole, left_over = divmod(len(X), TILE)
    tiles[:whole] = X[: whole * TILE].reshape(whole, TILE, X.shape[1]).transpose(0, 2, 1)
    tiles[whole:, :, :left_over] = X[whole * TILE :].T
    targets.reshape(-1)[: len(X)] = np.where(positive, 1, -1)
    return tiles, targets


def _new_layer(weights: NDArray, alpha: float) -> Layer:
    gradient = aligned((*weights.shape, WIDTH))
    return Layer(np.array(weights, np.float32, order="C"), gradient, np.float32(alpha))  # type: ignore[arg-type]
