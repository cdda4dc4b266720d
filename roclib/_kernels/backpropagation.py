"""Batch backpropagation with the error split by class: Castro and Braga's Equations 3 to 15.

Each lane is one training row, and a tile is 64 rows. A block of tiles goes forward and straight
back while it is still in cache, and its gradients pile up lane by lane until the epoch ends. Each
step is a short loop over the whole block, so that the processor need not wait for the step before.
The size of a block does not affect the results.

Arrays of lanes are flat, so that their strides are constants: a tile's columns follow one another,
64 numbers each. Throughout, a, b, c and d are the four vectors of one column, written out so that
they stay in registers.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roclib._kernels.elementary import tanh
from roclib._kernels.jit import helper, kernel
from roclib._kernels.lanes import (
    WIDTH,
    Lanes,
    aligned,
    bits_of,
    from_bits,
    full,
    load,
    padded,
    store,
    total,
)

TILE_SIZE = 4 * WIDTH
# A block of several tiles keeps its inputs and hidden outputs within 25 kB of the first cache.
_MOST_TILES, _MOST_COLUMNS = 4, 100
# A decaying weight this small is set to 0, before its square becomes a denormal: those are slow.
_NEGLIGIBLE = 1e-12


class Examples(NamedTuple):
    inputs: NDArray  # (tiles, inputs, 64), flattened
    targets: NDArray  # +1 or −1. This and the rest have one entry per row, and 0 in the padding.
    weights: NDArray  # 1 / λ, scaled so that all the examples sum to 1
    positive: NDArray  # a mask: all 32 bits are set for a positive
    negative: NDArray


class Layer(NamedTuple):
    weights: NDArray  # (nodes, inputs + 1), with the bias last
    gradient: NDArray  # (nodes, inputs + 1, 16), flattened
    alpha: float  # the weight decay


class Workspace(NamedTuple):
    y: NDArray  # the hidden nodes' outputs on one block: (tiles, nodes, 64), flattened
    z: NDArray  # the output node's sum for each row of the block; then its output; then its delta


def new_examples(X: NDArray, positive: NDArray[np.bool_], class_weights: NDArray) -> Examples:
    """The rows in tiles. `class_weights` holds the weight of one positive and of one negative."""
    n_rows, size = len(X), padded(len(X), TILE_SIZE)
    tiles = aligned((size // TILE_SIZE, X.shape[1], TILE_SIZE))
    whole, left_over = divmod(n_rows, TILE_SIZE)
    tiles[:whole] = X[: whole * TILE_SIZE].reshape(whole, TILE_SIZE, X.shape[1]).transpose(0, 2, 1)
    tiles[whole:, :, :left_over] = X[whole * TILE_SIZE :].T
    targets, weights = aligned(size), aligned(size)
    targets[:n_rows] = np.where(positive, 1, -1)
    weights[:n_rows] = np.where(positive, *class_weights)
    masks = aligned((2, size), np.uint32)
    masks[0, targets > 0] = masks[1, targets < 0] = 0xFFFFFFFF
    return Examples(tiles.reshape(-1), targets, weights, *masks)


def new_layer(weights: NDArray, alpha: float) -> Layer:
    """A float32 copy of a layer's weights, with a gradient of 0."""
    gradient = aligned(weights.size * WIDTH)
    return Layer(np.array(weights, np.float32, order="C"), gradient, np.float32(alpha))  # type: ignore[arg-type]


def new_workspace(hidden: Layer) -> Workspace:
    """The arrays for one block."""
    n_rows = TILE_SIZE * min(max(_MOST_COLUMNS // sum(hidden.weights.shape), 1), _MOST_TILES)
    return Workspace(aligned(n_rows * len(hidden.weights)), aligned(n_rows))


@kernel
def train(
    examples: Examples, hidden: Layer, output: Layer, space: Workspace, rate: float, errors: NDArray
) -> None:
    """Run `len(errors)` epochs, noting each class's summed error before each update."""
    x, (y, z) = examples.inputs, space
    n_nodes, n_inputs = len(hidden.weights), hidden.weights.shape[1] - 1
    for epoch in range(len(errors)):
        squares = full(0.0), full(0.0)
        for first in range(0, len(examples.targets), len(z)):
            n_rows = min(len(z), len(examples.targets) - first)

            for row in range(0, n_rows, TILE_SIZE):  # Equation 3
                tile = (first + row) * n_inputs
                for node in range(n_nodes):
                    sums = _weighted_sum(x, tile, n_inputs, hidden.weights, node)
                    _store_column(y, row * n_nodes + node * TILE_SIZE, sums)
            _apply_tanh(y, n_rows * n_nodes)

            for row in range(0, n_rows, TILE_SIZE):  # Equation 4
                _store_column(z, row, _weighted_sum(y, row * n_nodes, n_nodes, output.weights, 0))
            _apply_tanh(z, n_rows)

            for row in range(0, n_rows, WIDTH):
                delta, squares = _output_delta(load(z, row), examples, first + row, squares)
                store(z, row, delta)

            for row in range(0, n_rows, TILE_SIZE):
                _add_gradient(y, row * n_nodes, n_nodes, output.gradient, 0, _load_column(z, row))
                tile = (first + row) * n_inputs
                for node in range(n_nodes):  # Equation 13
                    a, b, c, d = _load_column(z, row)
                    ya, yb, yc, yd = _load_column(y, row * n_nodes + node * TILE_SIZE)
                    w = output.weights[0, node]
                    deltas = _back(a, w, ya), _back(b, w, yb), _back(c, w, yc), _back(d, w, yd)
                    _add_gradient(x, tile, n_inputs, hidden.gradient, node, deltas)

        errors[epoch, 0], errors[epoch, 1] = total(squares[0]) / 2, total(squares[1]) / 2
        _descend(hidden, rate)
        _descend(output, rate)


@helper
def _load_column(array: NDArray, at: int) -> Lanes:
    a, b = load(array, at), load(array, at + WIDTH)
    return a, b, load(array, at + 2 * WIDTH), load(array, at + 3 * WIDTH)


@helper
def _store_column(array: NDArray, at: int, column: Lanes) -> None:
    for i in range(4):
        store(array, at + i * WIDTH, column[i])


@helper
def _weighted_sum(inputs: NDArray, tile: int, n_inputs: int, weights: NDArray, node: int) -> Lanes:
    """One node's sums over the tile that starts at `inputs[tile]`."""
    a = b = c = d = full(weights[node, n_inputs])
    for i in range(n_inputs):
        xa, xb, xc, xd = _load_column(inputs, tile + i * TILE_SIZE)
        w = weights[node, i]
        a, b, c, d = a + w * xa, b + w * xb, c + w * xc, d + w * xd
    return a, b, c, d


@helper
def _apply_tanh(array: NDArray, count: int) -> None:
    for at in range(0, count, WIDTH):
        store(array, at, tanh(load(array, at)))


@helper
def _output_delta(z: Lanes, examples: Examples, row: int, squares: Lanes) -> Lanes:
    """Equations 11 and 15; and each class's squared errors (Equation 5) with these added."""
    miss = z - load(examples.targets, row)
    square = bits_of(miss * miss)
    squares = (
        squares[0] + from_bits(square & load(examples.positive, row)),
        squares[1] + from_bits(square & load(examples.negative, row)),
    )
    return load(examples.weights, row) * miss * (1 - z * z), squares


@helper
def _back(delta: Lanes, weight: float, y: Lanes) -> Lanes:
    return delta * weight * (1 - y * y)


@helper
def _add_gradient(
    inputs: NDArray, tile: int, n_inputs: int, gradient: NDArray, node: int, deltas: Lanes
) -> None:
    """Equation 9: each example adds its node's delta times the weight's input."""
    a, b, c, d = deltas
    start = node * (n_inputs + 1) * WIDTH
    bias = start + n_inputs * WIDTH
    store(gradient, bias, load(gradient, bias) + ((a + b) + (c + d)))
    for i in range(n_inputs):
        xa, xb, xc, xd = _load_column(inputs, tile + i * TILE_SIZE)
        share = (a * xa + b * xb) + (c * xc + d * xd)
        store(gradient, start + i * WIDTH, load(gradient, start + i * WIDTH) + share)


@helper
def _descend(layer: Layer, rate: float) -> None:
    """Equation 14, with weight decay. Leaves the gradient at 0 for the next epoch."""
    weights, gradient, alpha = layer
    bias = weights.shape[1] - 1
    for node in range(len(weights)):
        for i in range(bias + 1):
            at = (node * (bias + 1) + i) * WIDTH
            weight, slope = weights[node, i], total(load(gradient, at))
            if alpha > 0 and i != bias:
                weight -= rate * (slope + alpha * weight)
                weights[node, i] = 0 if abs(weight) < _NEGLIGIBLE else weight
            else:
                weights[node, i] = weight - rate * slope
            store(gradient, at, full(0.0))
