"""Tools for experiments that compare learners and give the same numbers on every machine."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from roclib._kernels.affine import affine
from roclib._logistic import held_out_auc, tuned_logistic
from roclib._parallel import run_jobs
from roclib._seeds import seeded_clone

__all__ = ["held_out_auc", "matrix_product", "run_jobs", "seeded_clone", "tuned_logistic"]


def matrix_product(left: ArrayLike, right: ArrayLike) -> NDArray[np.float64]:
    """``left @ right`` in float64, with the same bits on any CPU.

    NumPy leaves the order of the sums to BLAS, so its last digit depends on the machine. Here
    each sum runs from its first term to its last, which is slower for large matrices.

    Parameters
    ----------
    left : array-like of shape (n, k)
    right : array-like of shape (k, m)

    Returns
    -------
    ndarray of shape (n, m)

    Examples
    --------
    >>> matrix_product([[1, 2], [3, 4]], [[1], [10]]).tolist()
    [[21.0], [43.0]]
    """
    left, right = np.asarray(left), np.asarray(right)
    if left.ndim != 2 or right.ndim != 2 or left.shape[1] != len(right):
        raise ValueError(
            f"left and right must have shapes (n, k) and (k, m), not {left.shape} and "
            f"{right.shape}."
        )
    if np.iscomplexobj(left) or np.iscomplexobj(right):
        raise ValueError("left and right must hold real numbers, not complex ones.")
    return affine(left, right.T, np.zeros(right.shape[1]))
