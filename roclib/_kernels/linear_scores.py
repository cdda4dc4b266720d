"""Lay out ROGER's training rows in blocks, and score them under several weight vectors."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roclib._kernels.jit import helper
from roclib._kernels.lanes import WIDTH, Lanes, aligned, full, load, padded, prefetch, store

BLOCK_SIZE = 2 * WIDTH  # rows
GROUP_SIZE = 5  # weight vectors that are scored together
_BLOCKS_AT_ONCE = 64
_WIDEST_RANGE = 1e40  # between the largest value and a usual one, if float32 is to hold both


class Table(NamedTuple):
    """Training rows, signed so that one class should score low and the other high."""

    blocks: NDArray  # (blocks, attributes, 32): the low class, then the high, each padded with NaN
    high_start: int
    n_low: int
    n_high: int
    tie_cost: float  # what a tied pair loses, where a pair in the wrong order loses 1


def new_table(
    X: NDArray, positive: NDArray[np.bool_], ties: str, *, negatives_low: bool = False
) -> Table:
    """A float32 copy of X on which every weight vector has the AUC that it has on X.

    Counting is fastest with the smaller class as the low one, so the signs may be reversed.
    """
    positives, negatives = np.flatnonzero(positive), np.flatnonzero(~positive)
    low, high, sign = negatives, positives, 1.0
    if len(positives) < len(negatives) and not negatives_low:
        low, high, sign = positives, negatives, -1.0

    centre, scale = _centre_and_scale(X)
    high_start = padded(len(low))
    source = np.full(padded(high_start + len(high), BLOCK_SIZE), -1)
    source[: len(low)], source[high_start : high_start + len(high)] = low, high
    blocks = aligned((len(source) // BLOCK_SIZE, X.shape[1], BLOCK_SIZE))
    for first in range(0, len(blocks), _BLOCKS_AT_ONCE):
        rows = source.reshape(-1, BLOCK_SIZE)[first : first + _BLOCKS_AT_ONCE]
        values = X[rows] - centre
        values *= sign * scale
        values[rows < 0] = np.nan
        blocks[first : first + len(rows)] = values.transpose(0, 2, 1)
    return Table(blocks, high_start, len(low), len(high), 0.5 if ties == "half" else 0.0)


def _centre_and_scale(X: NDArray) -> tuple[NDArray, float]:
    """The AUC ignores a shift and a common scale, but float32 does not.

    An offset would eat its digits, and a huge value overflow. The centre is a median, which one
    outlier cannot drag away, and the scale is a power of two, which rounds nothing.
    """
    sample = np.sort(X[:: 1 + len(X) // 64], axis=0).astype(np.float64)
    centre = sample[len(sample) // 2]
    with np.errstate(over="ignore"):
        reaches = np.maximum(X.max(axis=0) - centre, centre - X.min(axis=0))
        usual = np.sort(abs(sample - centre)[sample != centre])
    reach = float(reaches.max())
    if np.isinf(reach) or (usual.size and reach / _WIDEST_RANGE > usual[usual.size // 2]):
        raise ValueError(
            f"Column {reaches.argmax()} of X holds a value {reach:.3g} from its median, which "
            "would drown the rest. If it is a code for missing, replace it. Otherwise set "
            "standardize=True."
        )
    return centre, float(np.ldexp(1.0, min(40 - np.frexp(reach)[1], 1023)))


class Columns(NamedTuple):
    """What the margin and the start need to know of a table, in the table's units."""

    mean_gap: NDArray  # the positives' mean less the negatives'
    varies: NDArray
    spread: float  # the root of the mean variance
    diameter: float  # no two rows are farther apart


def summarise(table: Table) -> Columns:
    blocks, n_rows = table.blocks, table.n_low + table.n_high
    low_sums, high_sums, squares, reaches = np.zeros((4, blocks.shape[1]))
    for first in range(0, len(blocks), _BLOCKS_AT_ONCE):
        part = blocks[first : first + _BLOCKS_AT_ONCE].transpose(1, 0, 2)
        values = np.array(part, np.float64, order="C").reshape(len(part), -1)
        values[np.isnan(values)] = 0
        cut = max(0, table.high_start - first * BLOCK_SIZE)
        low_sums += values[:, :cut].sum(axis=1)
        high_sums += values[:, cut:].sum(axis=1)
        squares += (values * values).sum(axis=1)
        np.maximum(reaches, abs(values).max(axis=1), out=reaches)
    means = (low_sums + high_sums) / n_rows
    return Columns(
        mean_gap=high_sums / table.n_high - low_sums / table.n_low,
        varies=reaches > 0,  # The centre is one of the column's own values.
        spread=math.sqrt(np.mean(squares / n_rows - means * means)),
        diameter=2 * math.sqrt(np.sum(reaches * reaches)),
    )


@helper
def score_rows(blocks: NDArray, weights: NDArray, scores: NDArray) -> None:
    """Fill `scores[i]` for each `weights[i]`, going on to the end of the last group of five.

    `blocks` is shaped (blocks, attributes, 32): thirty-two rows to a block, column by column.
    A block is fetched from memory once. Its sums for a whole group stay in registers, so that
    seven loads feed twenty operations.
    """
    for block in range(len(blocks)):
        for group in range((len(weights) + GROUP_SIZE - 1) // GROUP_SIZE):
            i = group * GROUP_SIZE
            a = b = c = d = e = full(0.0), full(0.0)
            for j in range(blocks.shape[1]):
                column = load(blocks, (block, j, 0)), load(blocks, (block, j, WIDTH))
                # Groups take turns to ask for the two halves of the next block.
                prefetch(blocks, (block + 1, j, WIDTH * (group & 1)))
                a = _add_product(a, column, weights[i, j])
                b = _add_product(b, column, weights[i + 1, j])
                c = _add_product(c, column, weights[i + 2, j])
                d = _add_product(d, column, weights[i + 3, j])
                e = _add_product(e, column, weights[i + 4, j])
            _store_block(scores, i, block, a)
            _store_block(scores, i + 1, block, b)
            _store_block(scores, i + 2, block, c)
            _store_block(scores, i + 3, block, d)
            _store_block(scores, i + 4, block, e)


@helper
def _add_product(sums: Lanes, column: Lanes, weight: float) -> Lanes:
    return sums[0] + column[0] * weight, sums[1] + column[1] * weight


@helper
def _store_block(scores: NDArray, candidate: int, block: int, sums: Lanes) -> None:
    prefetch(scores, (candidate, (block + 2) * BLOCK_SIZE))
    prefetch(scores, (candidate, (block + 2) * BLOCK_SIZE + WIDTH))
    store(scores, (candidate, block * BLOCK_SIZE), sums[0])
    store(scores, (candidate, block * BLOCK_SIZE + WIDTH), sums[1])
