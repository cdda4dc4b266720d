import numpy as np
import pytest

from roclib._kernels.affine import affine
from roclib.utils import matrix_product


@pytest.mark.parametrize("n_rows", [1, 7, 4096, 4097])
@pytest.mark.parametrize(("dtype", "order"), [("f8", "C"), ("f4", "F")])
def test_columns_are_summed_from_left_to_right_in_float64(rng, n_rows, dtype, order):
    X = np.array(rng.normal(size=(n_rows, 9)), dtype, order=order)
    weights, bias = rng.normal(size=(3, 9)), rng.normal(size=3)
    expected = sum(np.outer(X[:, j], weights[:, j]) for j in range(9)) + bias
    np.testing.assert_array_equal(affine(X, weights, bias), expected)


def test_unequal_widths_are_refused():
    with pytest.raises(ValueError, match="3"):
        affine(np.ones((2, 3)), np.ones((1, 2)), np.zeros(1))


def test_the_public_product_has_the_same_order_of_sums(rng):
    left, right = rng.normal(size=(5, 9)), rng.normal(size=(9, 3))
    np.testing.assert_array_equal(matrix_product(left, right), affine(left, right.T, np.zeros(3)))


@pytest.mark.parametrize(
    ("right", "message"),
    [([1, 2], r"not \(1, 2\) and \(2,\)"), ([[1, 2]], "must have shapes"), ([[1j], [2]], "real")],
)
def test_the_public_product_refuses_what_it_cannot_multiply(right, message):
    with pytest.raises(ValueError, match=message):
        matrix_product([[1, 2]], right)
