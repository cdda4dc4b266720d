"""Lay out a training table as the kernels want it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roclib._kernels.lanes import WIDTH, aligned, padded
from roclib.roger._kernels.buckets import BATCH, SCORES_PER_BUCKET, Buckets
from roclib.roger._kernels.scoring import BLOCK, TEAM
from roclib.roger._kernels.search import Table, Workspace

_BLOCKS_AT_ONCE = 64
_WIDEST_RANGE = 1e40  # between the largest value and a usual one, if float32 is to hold both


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
    source = np.full(padded(high_start + len(high), BLOCK), -1)
    source[: len(low)], source[high_start : high_start + len(high)] = low, high
    blocks = aligned((len(source) // BLOCK, X.shape[1], BLOCK))
    for first in range(0, len(blocks), _BLOCKS_AT_ONCE):
        rows = source.reshape(-1, BLOCK)[first : first + _BLOCKS_AT_ONCE]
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
            "would drown the rest. If it is a code for missing, replace it; then standardise X."
        )
    return centre, float(np.ldexp(1.0, min(40 - np.frexp(reach)[1], 1023)))


def new_workspace(table: Table, n_offspring: int) -> Workspace:
    """The scratch arrays of one run."""
    n_blocks, n_attributes, _ = table.blocks.shape
    # A table that outgrows the cache is scored for more offspring per trip to memory, but
    # never so many that the scores take more room than the table.
    teams = 1 if table.blocks.nbytes < 2**19 else max(1, n_attributes // (TEAM + 1))
    return Workspace(
        scores=aligned((min(teams * TEAM, padded(n_offspring, TEAM)), n_blocks * BLOCK + WIDTH)),
        buckets=Buckets(
            dealt=aligned(table.high_start + WIDTH),
            starts=aligned(table.high_start // SCORES_PER_BUCKET + WIDTH, np.uint32),
            places=aligned(max(table.high_start, 2 * BATCH), np.uint32),
        ),
    )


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
        cut = max(0, table.high_start - first * BLOCK)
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
