"""A fitted model as plain numbers, and the sigmoid that turns its scores into risks."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import expit

from roclib._kernels.affine import affine
from roclib.mlp._network import output_sum
from roclib.study._features import Feature, standardised

_ROWS_AT_ONCE = 8192


@dataclass(frozen=True, eq=False)
class Scorer:
    """A weighted sum of the features or, if there are `hidden` nodes, of their tanh.

    Each node is a row of weights with its bias last.
    """

    features: tuple[Feature, ...]
    hidden: NDArray[np.float64] | None
    output: NDArray[np.float64]

    def scores(self, cells: NDArray, rows: NDArray[np.intp]) -> NDArray[np.float64]:
        scores = np.empty(len(rows))
        for first in range(0, len(rows), _ROWS_AT_ONCE):
            part = slice(first, first + _ROWS_AT_ONCE)
            matrix = standardised(cells, rows[part], self.features)
            if self.hidden is None:
                scores[part] = affine(matrix, self.output[:, :-1], self.output[:, -1])[:, 0]
            else:
                scores[part] = output_sum(matrix, self.hidden, self.output)
        return scores

    def rescaled(self, centre: float, scale: float) -> Self:
        """The scorer that gives (score − centre) / scale."""
        output = self.output.copy()
        output[0, -1] -= centre
        return replace(self, output=output / scale)


@dataclass(frozen=True)
class Calibrator:
    """risk = 1 / (1 + exp(−(slope × score + offset)))."""

    slope: float
    offset: float

    def risks(self, scores: ArrayLike) -> NDArray[np.float64]:
        return expit(self.slope * np.asarray(scores) + self.offset)
