"""The rows of each subgroup, and which subgroups are too small to describe in a report."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from roclib.study._messages import quoted
from roclib.study._notices import Kind, Notice
from roclib.study.columns._column import Mask
from roclib.study.model._fitting import Rows

FEWEST_PATIENTS = 10

Key = tuple[str, str | None]  # a column and a label, which is None where the label is missing


def rows_of_subgroups(columns: Mapping[str, Any]) -> dict[Key, Mask]:
    parts = {}
    for column, labels in columns.items():
        codes, names = pd.factorize(pd.Series(labels), sort=True, use_na_sentinel=False)
        for code, name in enumerate(names):
            parts[column, None if pd.isna(name) else str(name)] = codes == code
    return parts


def hidden_subgroups(parts: Mapping[Key, Mask], y: Mask, groups: Rows) -> set[Key]:
    """The small subgroups, and enough others that subtraction cannot give their figures."""

    def patients(rows: Mask) -> int:
        return len(np.unique(groups[rows]))

    by_size = sorted(parts, key=lambda key: patients(parts[key]))
    small = [key for key in by_size if patients(parts[key]) < FEWEST_PATIENTS]
    hidden = set(small)
    # The total minus a column's shown categories describes its hidden ones together.
    for column in {column for column, _ in small}:
        pooled = np.zeros(len(y), bool)
        for key in (key for key in by_size if key[0] == column):
            is_safe = patients(pooled) >= FEWEST_PATIENTS and 0 < y[pooled].mean() < 1
            if key in hidden or not is_safe:
                hidden.add(key)
                pooled |= parts[key]
    # Categories of several columns can give one too, as a region minus one of its two sites does.
    for key in small:
        while terms := _terms_that_give(key, [k for k in by_size if k not in hidden], parts):
            hidden.add(terms[0])
    return hidden


def _terms_that_give(wanted: Key, shown: list[Key], parts: Mapping[Key, Mask]) -> list[Key]:
    """The shown subgroups that give the wanted one by addition and subtraction, if any do."""
    columns = [parts[wanted], np.ones_like(parts[wanted]), *(parts[key] for key in shown)]
    patterns = np.unique(np.column_stack(columns), axis=0).astype(float)
    weights = np.linalg.lstsq(patterns[:, 1:], patterns[:, 0])[0]
    if not np.allclose(patterns[:, 1:] @ weights, patterns[:, 0]):
        return []
    return [key for key, weight in zip(shown, weights[1:], strict=True) if abs(weight) > 1e-6]


def hiding_notices(hidden: Collection[Key]) -> Iterator[Notice]:
    for column in sorted({column for column, _ in hidden}):
        finding = f"Some subgroups of {quoted(column)} have no results."
        advice = (
            f"Those of a subgroup with under {FEWEST_PATIENTS} patients could reveal a patient's "
            "outcome. Another subgroup is hidden too if subtraction would give them."
        )
        yield Notice(column, Kind.SMALL_SUBGROUPS, finding, advice)
