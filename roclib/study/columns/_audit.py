"""Look for what would make a study mislead. An audit warns, and changes nothing."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from roclib.roc import auc
from roclib.study._messages import Notice, WarningKind, counted, quoted
from roclib.study.columns._column import Mask

LEAK_AUC = 0.95
_GAP, _GAP_FOR_A_WARNING, _TAIL, _FEWEST_DISTINCT = 3, 10, 0.1, 10
_NINES = [10**digits - 1 for digits in range(2, 10)]
_WIDE_CODES = [
    *(sign * nines for nines in _NINES for sign in (1, -1)),
    *(-9, -8, -7, -88, -77, 77, 88, 98, 777, 888, 997, 998, 7777, 8888, 9998, 99.9, 999.9, -999.9),
]


def audit(X: pd.DataFrame, y: Mask, *, has_group: bool) -> Iterator[Notice]:
    for label, column in X.items():
        name = str(label)
        if column.dtype == np.float64:
            values = column.dropna().to_numpy()
            yield from list(_missing_codes(name, values)) or _outliers(name, values)
        yield from _leak(name, column, y)
        if (share := column.isna().mean()) > 0.5:
            message = f"{quoted(name)} is missing in {share:.0%} of the rows."
            yield Notice(name, WarningKind.MOSTLY_MISSING, message)
    if not has_group:
        yield from _duplicates(X)


def usual_range(values: NDArray[np.float64], gap: float = _GAP) -> tuple[float, float]:
    """The range without outliers, which are the values beyond a wide gap in either tail.

    A gap is wide if it is `gap` times the distance from its inner side to the median. A long tail
    seldom has such a gap, but a typing error or a value in other units makes one.
    """

    def is_usual(rising: NDArray[np.float64]) -> Mask:
        distinct, (median, tail) = np.unique(rising), np.quantile(rising, [0.5, 1 - _TAIL])
        inner = distinct[:-1]
        is_spread = np.cumsum(inner > median) >= _FEWEST_DISTINCT
        is_gap = is_spread & (distinct[1:] > tail) & (np.diff(distinct) > gap * (inner - median))
        return rising <= min(inner[is_gap], default=np.inf)

    # Among positive values, only a log scale leaves room for a wide gap below them.
    usual = values[is_usual(values) & is_usual(-np.log(values) if values.min() > 0 else -values)]
    return float(usual.min()), float(usual.max())


def _outliers(name: str, values: NDArray[np.float64]) -> Iterator[Notice]:
    low, high = usual_range(values, _GAP_FOR_A_WARNING)
    if count := int(np.sum((values < low) | (values > high))):
        finding = f"{quoted(name)} has {counted(count, 'value')} far outside its other values."
        advice = "Each was used as it is. Check for typing errors and other units."
        yield Notice(name, WarningKind.OUTLIERS, finding, advice)


def _missing_codes(name: str, values: NDArray[np.float64]) -> Iterator[Notice]:
    distinct, counts = np.unique(values, return_counts=True)
    is_wide = np.isin(distinct, _WIDE_CODES)
    for place in np.flatnonzero(is_wide | np.isin(distinct, [-1, 0, 9])):
        code, others = distinct[place], ~is_wide & (distinct != distinct[place])
        if others.sum() > 1 and _stands_out(code, counts[place], distinct[others], counts[others]):
            yield Notice(
                name,
                WarningKind.MISSING_CODE,
                f"{quoted(name)} is {code:.10g} in {counted(counts[place], 'row')}, which stands "
                f"out from its other values.",
                f"If that means missing, give --missing {quoted(f'{name}={code:.10g}')}.",
            )


def _stands_out(code: float, count: int, others: NDArray[np.float64], counts: NDArray) -> bool:
    gap = max(others[0] - code, code - others[-1])
    span = others[-1] - others[0]
    if code == 0:  # A true zero has small values next to it, unlike a blood pressure of 0.
        low, high = np.percentile(np.repeat(others, counts), [25, 75])
        return bool(len(others) >= 20 and count > 1 and others[0] > 1.5 * (high - low))
    if code < 0 <= others[0] and count > 1 and len(others) >= 10:
        return True
    if gap > max(0.75 * span, 2):
        return True
    nearest = np.argsort(np.abs(others - code), kind="stable")[:10]
    return bool(abs(code) > 9 and len(others) >= 20 and count >= 5 * counts[nearest].max())


def _leak(name: str, column: pd.Series, y: Mask) -> Iterator[Notice]:
    if column.dtype == np.float64:
        known = column.notna().to_numpy()
        # A test made on few patients must still be judged on enough of each class.
        enough = min(y[known].sum(), (~y[known]).sum()) >= 10
        by_value = auc(y[known], column.to_numpy()[known]) if enough else 0.5
    else:
        by_value = _auc_of_categories(column.cat.codes.to_numpy() + 1, y)
    by_gaps = auc(y, column.isna() * 1.0)
    clues = {"Its values alone give": by_value, "Whether it is missing gives": by_gaps}
    for clue, area in clues.items():
        if (area := max(area, 1 - area)) >= LEAK_AUC:
            yield Notice(
                name,
                WarningKind.LEAK,
                f"{quoted(name)} may leak the outcome. {clue} an AUC of {area:.3f}.",
                f"If it is known only after the outcome, give --exclude {quoted(name)}.",
            )
            return


def _auc_of_categories(codes: NDArray, y: Mask) -> float:
    """Each half is scored by the other half's event rates, or many levels would fit noise."""
    first = np.zeros(len(y), bool)
    first[np.lexsort((codes, y))[::2]] = True
    areas = []
    for half in first, ~first:
        events = np.bincount(codes[half], y[half], minlength=codes.max() + 1)
        rows = np.bincount(codes[half], minlength=codes.max() + 1)
        areas.append(auc(y[~half], ((events + y.mean()) / (rows + 1))[codes[~half]]))
    return max(0.5, float(np.mean(areas)))


def _duplicates(X: pd.DataFrame) -> Iterator[Notice]:
    agree = [
        (column.value_counts(normalize=True, dropna=False) ** 2).sum() for _, column in X.items()
    ]
    # Columns depend on each other, so chance alone must fall very far short of one equal pair.
    if np.log(agree).sum() + 2 * np.log(len(X)) > np.log(0.01):
        return
    if copies := int(X[X.notna().mean(axis=1) > 0.5].duplicated().sum()):
        yield Notice(
            None,
            WarningKind.DUPLICATE_ROWS,
            f"The table has {counted(copies, 'row')} equal to an earlier one in every predictor.",
            "Duplicates make the AUC too high. Remove them, or keep them together with --group.",
        )
