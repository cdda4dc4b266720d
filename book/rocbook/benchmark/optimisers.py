"""Other ways to maximise the training AUC of a linear score: CMA-ES, and exact methods."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linprog
from scipy.stats import rankdata

from roclib.utils import matrix_product

POPULATION = 50  # As many as ROGER's offspring.
_TINY = 1e-9


def cma_es(
    X: NDArray, y: NDArray[np.bool_], budgets: Sequence[int], seed: int, optimum: float = 1.0
) -> Iterator[NDArray]:
    """The best weights that CMA-ES has found after each number of evaluations, in rising order.

    The search ends if it reaches a known `optimum`, since the best weights can then not change.
    """
    import cma  # It is installed only with the book's extra dependencies.

    rng = np.random.default_rng(seed)
    # With a seed of NaN, pycma leaves NumPy's global generator alone.
    options = {
        "popsize": POPULATION,
        "verbose": -9,
        "seed": np.nan,
        "randn": lambda *shape: rng.standard_normal(shape),
    }
    strategy = cma.CMAEvolutionStrategy(np.zeros(X.shape[1]), 1.0, options)
    best, best_auc = np.zeros(X.shape[1]), -np.inf
    for budget in budgets:
        while strategy.countevals < budget and best_auc < optimum - _TINY:
            candidates = strategy.ask()
            aucs = training_aucs(X, y, np.array(candidates))
            strategy.tell(candidates, list(-aucs))
            if aucs.max() > best_auc:
                best, best_auc = candidates[aucs.argmax()], aucs.max()
        yield best


def training_aucs(X: NDArray, y: NDArray[np.bool_], weights: NDArray) -> NDArray:
    """The AUC of each row of `weights`, from the ranks of the positives' scores."""
    ranks = rankdata(matrix_product(X, weights.T).T, axis=1)
    return (ranks[:, y].mean(axis=1) - (y.sum() + 1) / 2) / (~y).sum()


def is_separable(X: NDArray, y: NDArray[np.bool_]) -> bool:
    """Whether some linear score has an AUC of 1, which a linear program decides."""
    signed = np.where(y, 1, -1)[:, None] * np.column_stack([X, np.ones(len(X))])
    costs, limits = np.zeros(signed.shape[1]), np.full(len(X), -1)
    return bool(linprog(costs, -signed, limits, bounds=(None, None)).success)


def best_weights(X: NDArray, y: NDArray[np.bool_]) -> NDArray:
    """Weights with the largest possible training AUC, for two or three features.

    A pair of a positive and a negative is in order when the weights lie on one side of a plane.
    These planes cut the directions into regions of constant AUC. Every region borders on one of
    the planes, so it is enough to go once round each plane.
    """
    if X.shape[1] not in (2, 3):
        raise ValueError(f"The exact search needs two or three features, not {X.shape[1]}.")
    pairs = (X[y][:, None] - X[~y]).reshape(-1, X.shape[1])
    lengths = np.linalg.norm(pairs, axis=1)
    # Two equal rows tie under any weights.
    pairs = pairs[lengths > _TINY] / lengths[lengths > _TINY, None]
    if len(pairs) == 0:
        return np.ones(X.shape[1])
    if X.shape[1] == 2:
        return _best_in_plane(pairs)
    candidates = [_best_beside_plane(pairs, normal) for normal in pairs]
    return max(candidates, key=lambda weights: np.sum(pairs @ weights > 0))


def _best_beside_plane(pairs: NDArray, normal: NDArray) -> NDArray:
    """The best direction at right angles to one pair, tilted so that this pair no longer ties."""
    basis = np.linalg.svd(normal[None])[2][1:]
    projected = pairs @ basis.T
    parallel = np.linalg.norm(projected, axis=1) < _TINY
    side = np.copysign(1, np.sum(pairs[parallel] @ normal))
    if parallel.all():
        return side * normal
    direction = _best_in_plane(projected[~parallel]) @ basis
    # This tilt is too small to change the order of any other pair.
    return direction + side * normal * np.abs(pairs[~parallel] @ direction).min() / 2


def _best_in_plane(pairs: NDArray) -> NDArray:
    """The direction that has a positive dot product with the most of these plane vectors."""
    angles = np.sort(np.arctan2(pairs[:, 1], pairs[:, 0]))
    edges = np.sort(np.concatenate([angles - np.pi / 2, angles + np.pi / 2]) % (2 * np.pi))
    widths = np.diff(edges, append=edges[0] + 2 * np.pi)
    middles = (edges + widths / 2)[widths > _TINY]
    # Count the pairs within a quarter turn of each middle, on a circle unrolled three times.
    unrolled = np.concatenate([angles, angles + 2 * np.pi, angles + 4 * np.pi])
    below, above = (np.searchsorted(unrolled, middles + turn) for turn in (-np.pi / 2, np.pi / 2))
    best = middles[np.argmax(above - below)]
    return np.array([np.cos(best), np.sin(best)])
