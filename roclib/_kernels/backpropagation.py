"""Batch backpropagation with the error split by class: Castro and Braga's Equations 3 to 15.

Each lane is one training row. A tile of four vectors goes forward and straight back while it is
still in cache, and its gradients pile up lane by lane until the epoch ends. Throughout, a, b, c
and d are the four vectors of one quantity, written out so that they stay in registers.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roclib._kernels.elementary import tanh
from roclib._kernels.jit import helper, kernel
from roclib._kernels.lanes import WIDTH, Lanes, aligned, full, load, padded, store, total, where

TILE_SIZE = 4 * WIDTH
# A decaying weight this small is set to 0, before its square becomes a denormal: those are slow.
_NEGLIGIBLE = 1e-12


class Examples(NamedTuple):
    tiles: NDArray  # (tiles, inputs, 64), column by column
    targets: NDArray  # (tiles, 64): +1, −1, or 0 in the padding
    positive_weight: float  # of one example: 1 / λ, scaled so that all the examples sum to 1
    negative_weight: float


class Layer(NamedTuple):
    weights: NDArray  # (nodes, inputs + 1), with the bias last
    gradient: NDArray  # (nodes, inputs + 1, 16)
    alpha: float  # the weight decay


def new_examples(X: NDArray, positive: NDArray[np.bool_], class_weights: NDArray) -> Examples:
    """The rows in tiles. `class_weights` holds the weight of one positive and of one negative."""
    n_tiles = padded(len(X), TILE_SIZE) // TILE_SIZE
    tiles, targets = aligned((n_tiles, X.shape[1], TILE_SIZE)), aligned((n_tiles, TILE_SIZE))
    whole, left_over = divmod(len(X), TILE_SIZE)
    tiles[:whole] = X[: whole * TILE_SIZE].reshape(whole, TILE_SIZE, X.shape[1]).transpose(0, 2, 1)
    tiles[whole:, :, :left_over] = X[whole * TILE_SIZE :].T
    targets.reshape(-1)[: len(X)] = np.where(positive, 1, -1)
    return Examples(tiles, targets, *class_weights.astype(np.float32))


def new_layer(weights: NDArray, alpha: float) -> Layer:
    """A float32 copy of a layer's weights, with a gradient of 0."""
    gradient = aligned((*weights.shape, WIDTH))
    return Layer(np.array(weights, np.float32, order="C"), gradient, np.float32(alpha))  # type: ignore[arg-type]


def new_workspace(hidden: Layer) -> NDArray:
    """The array for the hidden nodes' outputs on one tile."""
    return aligned((len(hidden.weights), TILE_SIZE))


@kernel
def train(
    examples: Examples, hidden: Layer, output: Layer, y: NDArray, rate: float, errors: NDArray
) -> None:
    """Run `len(errors)` epochs, noting each class's summed error before each update.

    `y` is the workspace for the hidden nodes' outputs on one tile, shaped (nodes, 64).
    """
    for epoch in range(len(errors)):
        squares = full(0.0), full(0.0)
        for tile in range(len(examples.tiles)):
            x = examples.tiles[tile]
            for node in range(len(y)):  # Equation 3
                a, b, c, d = _weighted_sum(x, hidden.weights, node)
                store(y, (node, 0), tanh(a))
                store(y, (node, WIDTH), tanh(b))
                store(y, (node, 2 * WIDTH), tanh(c))
                store(y, (node, 3 * WIDTH), tanh(d))

            a, b, c, d = _weighted_sum(y, output.weights, 0)  # Equation 4
            ta, tb, tc, td = _load_tile(examples.targets, tile)
            a, squares = _output_delta(tanh(a), ta, examples, squares)
            b, squares = _output_delta(tanh(b), tb, examples, squares)
            c, squares = _output_delta(tanh(c), tc, examples, squares)
            d, squares = _output_delta(tanh(d), td, examples, squares)
            _add_gradient(y, output.gradient, 0, (a, b, c, d))

            for node in range(len(y)):  # Equation 13
                ya, yb, yc, yd = _load_tile(y, node)
                w = output.weights[0, node]
                deltas = _back(a, w, ya), _back(b, w, yb), _back(c, w, yc), _back(d, w, yd)
                _add_gradient(x, hidden.gradient, node, deltas)

        errors[epoch, 0], errors[epoch, 1] = total(squares[0]) / 2, total(squares[1]) / 2
        _descend(hidden, rate)
        _descend(output, rate)


@helper
def _load_tile(rows: NDArray, i: int) -> Lanes:
    a, b = load(rows, (i, 0)), load(rows, (i, WIDTH))
    return a, b, load(rows, (i, 2 * WIDTH)), load(rows, (i, 3 * WIDTH))


@helper
def _weighted_sum(inputs: NDArray, weights: NDArray, node: int) -> Lanes:
    a = b = c = d = full(weights[node, len(inputs)])
    for i in range(len(inputs)):
        xa, xb, xc, xd = _load_tile(inputs, i)
        w = weights[node, i]
        a, b, c, d = a + w * xa, b + w * xb, c + w * xc, d + w * xd
    return a, b, c, d


@helper
def _output_delta(z: Lanes, target: Lanes, examples: Examples, squares: Lanes) -> Lanes:
    """Equations 11 and 15; and each class's squared errors (Equation 5) with these added."""
    miss, is_positive, is_negative = z - target, target > 0.0, full(0.0) > target
    of_positives, of_negatives = squares
    squares = (
        where(is_positive, of_positives + miss * miss, of_positives),
        where(is_negative, of_negatives + miss * miss, of_negatives),
    )
    weight = where(is_negative, full(examples.negative_weight), target * examples.positive_weight)
    return weight * miss * (1 - z * z), squares


@helper
def _back(delta: Lanes, weight: float, y: Lanes) -> Lanes:
    return delta * weight * (1 - y * y)


@helper
def _add_gradient(inputs: NDArray, gradient: NDArray, node: int, deltas: Lanes) -> None:
    """Equation 9: each example adds its node's delta times the weight's input."""
    a, b, c, d = deltas
    for i in range(len(inputs)):
        xa, xb, xc, xd = _load_tile(inputs, i)
        share = (a * xa + b * xb) + (c * xc + d * xd)
        store(gradient, (node, i), load(gradient, (node, i)) + share)
    bias = node, len(inputs)
    store(gradient, bias, load(gradient, bias) + ((a + b) + (c + d)))


@helper
def _descend(layer: Layer, rate: float) -> None:
    """Equation 14, with weight decay. Leaves the gradient at 0 for the next epoch."""
    weights, gradient, alpha = layer
    bias = weights.shape[1] - 1
    for node in range(len(weights)):
        for i in range(bias + 1):
            weight, slope = weights[node, i], total(load(gradient, (node, i)))
            if alpha > 0 and i != bias:
                weight -= rate * (slope + alpha * weight)
                weights[node, i] = 0 if abs(weight) < _NEGLIGIBLE else weight
            else:
                weights[node, i] = weight - rate * slope
            store(gradient, (node, i), full(0.0))
