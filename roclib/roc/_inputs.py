"""Turn what users pass as labels, scores and weights into arrays that can be trusted."""

from collections import Counter
from collections.abc import Hashable, Mapping
from itertools import pairwise
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

_POWERS_OF_TEN = np.array([float(10**power) for power in range(23)])  # All are exact.


def as_vector(name: str, values: ArrayLike, length: int | None = None) -> NDArray:
    array = np.asarray(values)
    if array.dtype.kind in "US" and not isinstance(values, np.ndarray):
        array = np.asarray(values, dtype=object)  # Or a NaN among strings would become "nan".
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise ValueError(f"{name} must hold one value per row, but has shape {array.shape}.")
    if length is not None and len(array) != length:
        raise ValueError(f"Unequal lengths: {name} has {len(array)} values for {length} rows.")
    if len(array) == 0:
        raise ValueError(f"{name} is empty.")
    if np.ma.is_masked(values):
        raise ValueError(f"{name} holds masked values; drop those rows or fill them in.")
    return array


def as_numbers(name: str, values: ArrayLike, length: int | None = None) -> NDArray:
    """A vector of finite numbers. Its own type is kept, so that rounding makes no ties."""
    array = as_vector(name, values, length)
    if array.dtype == object:
        cells = np.where(pd.isna(array), np.nan, array).tolist()
        strays = [cell for cell in cells if not isinstance(cell, Real | np.bool_)]
        array = array if strays else np.array(cells)
    else:
        strays = []
    if array.dtype.kind not in "biuf":
        example = strays[0] if strays else array[:1].item()
        raise ValueError(f"{name} must hold real numbers, not values such as {example!r}.")
    if not (finite := np.isfinite(array)).all():
        bad = np.flatnonzero(~finite)
        raise ValueError(
            f"{name} must be finite, but holds {len(bad)} NaN or infinite value(s), "
            f"the first at position {bad[0]}."
        )
    return array


def as_pandas(column: Any) -> Any:
    """A polars Enum as the ordered categorical that it stands for; anything else unchanged."""
    if type(getattr(column, "dtype", None)).__name__ != "Enum":
        return column
    return pd.Categorical(column.to_list(), column.dtype.categories.to_list(), ordered=True)


def as_ranked(values: ArrayLike) -> ArrayLike:
    """An ordered categorical as the positions 0, 1, ... of its levels; anything else unchanged."""
    names: Any = getattr(values, "columns", ())  # A table of one column, from pandas or polars.
    column = as_pandas(values[names[0]] if len(names) == 1 else values)  # type: ignore[index]
    dtype = getattr(column, "dtype", None)
    if not (isinstance(dtype, pd.CategoricalDtype) and dtype.ordered):
        return values
    levels = dtype.categories
    if all(isinstance(level, Real) for level in levels) and levels.is_monotonic_increasing:
        return values  # The numbers agree with the order, and make better thresholds.
    codes = pd.Categorical(column).codes
    return np.where(codes < 0, np.nan, codes)


def as_scores(name: str, values: ArrayLike, length: int | None = None) -> NDArray:
    return as_numbers(name, as_ranked(values), length)


def as_printed(values: NDArray) -> NDArray[np.float64]:
    """Numbers as float64. A shorter float becomes the decimal that it prints.

    The float32 nearest to 0.7 is 0.69999999, which a threshold of 0.7 would otherwise exclude.
    """
    result = wide = np.asarray(values, np.float64)
    if values.dtype not in (np.float16, np.float32):
        return result
    # This is ``values.astype(str).astype(float)``, in a fraction of the time.
    leading = np.floor(np.log10(np.where(np.isfinite(wide) & (wide != 0), abs(wide), 1)))
    for digits in np.finfo(values.dtype).precision + np.array([3, 2, 1, 0]):
        decimals = digits - 1 - leading.astype(int)
        up, down = _POWERS_OF_TEN[decimals.clip(0, 22)], _POWERS_OF_TEN[(-decimals).clip(0, 22)]
        rounded = np.rint(wide * up / down) * down / up
        with np.errstate(over="ignore"):
            result = np.where(rounded.astype(values.dtype) == values, rounded, result)
    return result


def column_as_printed(column: pd.Series) -> NDArray[np.float64]:
    """`as_printed` for a column of any numeric type, with NaN where a value is missing."""
    dtype: Any = getattr(column.dtype, "numpy_dtype", column.dtype)  # of a nullable column too
    is_short = dtype in (np.float16, np.float32)
    return as_printed(column.to_numpy(dtype if is_short else float, na_value=np.nan))


def as_probabilities(name: str, values: ArrayLike, length: int | None = None) -> NDArray:
    array = as_printed(as_numbers(name, values, length))
    if array.min() < 0 or array.max() > 1:
        raise ValueError(
            f"{name} must hold probabilities between 0 and 1, "
            f"but its values run from {array.min()} to {array.max()}."
        )
    return array


def as_group_numbers(groups: ArrayLike, positive: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Each example's group, numbered from 0."""
    numbers = pd.factorize(as_vector("groups", groups, len(positive)))[0]
    if missing := np.count_nonzero(numbers < 0):
        raise ValueError(f"groups holds {missing} missing value(s); give every row a group.")
    for name, rows in (("positives", positive), ("negatives", ~positive)):
        if len(np.unique(numbers[rows])) < 2:
            raise ValueError(f"Each class needs at least 2 groups, but all {name} are in one.")
    return numbers


def name_of(values: object) -> str | None:
    name = values.name if isinstance(values, pd.Series) else None
    return None if name is None else str(name)


def named_columns(name: str, table: Any, default: str) -> list[tuple[Hashable, ArrayLike]]:
    """The columns of a DataFrame, a dictionary or a matrix; or a single one, with its name."""
    if hasattr(table, "columns") and not isinstance(table, pd.DataFrame):  # As in polars.
        table = {label: table[label] for label in table.columns}
    elif not isinstance(table, pd.DataFrame | Mapping):
        label = getattr(table, "name", None)
        single = {default if label is None else label: table}
        table = pd.DataFrame(table) if np.ndim(table) == 2 else single
    if not (columns := list(table.items())):
        raise ValueError(f"{name} has no columns.")
    return columns


def check_row_order(**arguments: object) -> None:
    """Refuse pandas objects whose rows pair up in one way by position, and another by label."""
    indexes = {
        name: values.index
        for name, values in arguments.items()
        if isinstance(values, pd.Series | pd.DataFrame)
    }
    if all(a.equals(b) for a, b in pairwise(indexes.values())):
        return
    first_with_labels: dict[tuple[int, frozenset], str] = {}
    for name, index in indexes.items():
        first = first_with_labels.setdefault((len(index), frozenset(index)), name)
        if not index.equals(indexes[first]):
            raise ValueError(
                f"{first} and {name} have the same index labels in different orders, so it is not "
                f"clear which rows belong together. To match them by label, give {name}.reindex("
                f"{first}.index). To match them by position, give {name}.to_numpy()."
            )


def as_positive_mask(y: ArrayLike, pos_label: object) -> NDArray[np.bool_]:
    """True for the positive rows of a label vector that holds exactly two classes."""
    labels = as_vector("y", y)
    if labels.dtype.kind in "fO" and (missing := np.count_nonzero(pd.isna(labels))):
        raise ValueError(f"y holds {missing} missing label(s) (NaN or None); drop those rows.")
    if np.ndim(pos_label) != 0:  # type: ignore[arg-type]
        raise ValueError(f"pos_label must be a single label, not {pos_label!r}.")
    positive = labels == (1 if pos_label is None else pos_label)
    negative_label = labels[np.argmin(positive)]
    n_positive = np.count_nonzero(positive)
    n_negative = np.count_nonzero(labels == negative_label)
    if (
        0 < n_positive < len(labels)
        and n_positive + n_negative == len(labels)
        and (pos_label is not None or negative_label in (0, -1))
    ):
        return positive
    raise ValueError(_explain_labels(labels, pos_label))


def as_two_of_each(purpose: str, y: ArrayLike, pos_label: object) -> NDArray[np.bool_]:
    """`as_positive_mask`, for a measure of spread, which one row cannot give."""
    positive = as_positive_mask(y, pos_label)
    n_positive, n_negative = np.count_nonzero(positive), np.count_nonzero(~positive)
    if min(n_positive, n_negative) < 2:
        raise ValueError(
            f"{purpose} needs at least 2 rows of each class, "
            f"but y holds {n_positive} positive(s) and {n_negative} negative(s)."
        )
    return positive


def _explain_labels(labels: NDArray, pos_label: object) -> str:
    counts = Counter(labels.tolist())
    found = ", ".join(f"{count} of {label!r}" for label, count in counts.most_common(5))
    if len(counts) == 1:
        return f"y holds one class only ({found}, 0 of any other); two are needed."
    if len(counts) > 2:
        more = ", ..." if len(counts) > 5 else ""
        return f"y must hold two classes, but holds {len(counts)} ({found}{more})."
    if pos_label is None:
        return f"y holds {found}: say which label is positive with pos_label."
    return f"pos_label={pos_label!r} does not occur in y, which holds {found}."


def as_weights(sample_weight: ArrayLike, positive: NDArray[np.bool_]) -> NDArray[np.float64]:
    weight = as_numbers("sample_weight", sample_weight, len(positive)).astype(np.float64)
    if weight.min() < 0:
        raise ValueError(f"sample_weight must not be negative, but holds {weight.min()}.")
    for name, rows in (("positive", positive), ("negative", ~positive)):
        if not weight[rows].any():
            raise ValueError(f"sample_weight leaves one class only: every {name} row weighs 0.")
    # Scaling by a power of two is exact, and keeps products of sums within range.
    return np.ldexp(weight, -np.frexp(weight.max())[1])
