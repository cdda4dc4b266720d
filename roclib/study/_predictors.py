"""Decide what each column is, and read it as that."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from roclib.study import _unusable
from roclib.study._categorical import categorical_rule, read_labels
from roclib.study._column import Column
from roclib.study._notice import Notice
from roclib.study._numeric import DecimalMark, find_mark, numeric_rule, read_numbers
from roclib.study._rules import ColumnRule
from roclib.study._spelling import quoted


@dataclass(frozen=True, eq=False)
class Predictor:
    """A column with its rule and its values, or else with the reason that it is left out."""

    column: Column
    notices: list[Notice]
    rule: ColumnRule | None = None
    values: "NDArray[np.float64] | pd.Categorical[str] | None" = None
    reason: str = ""


def read_predictors(
    columns: Sequence[Column],
    categorical: Collection[str],
    decimal: str | None,
    *,
    expects_point: bool,
    has_group: bool,
) -> list[Predictor]:
    numeric: dict[Column, ColumnRule] = {}
    for column in columns:
        column.check_computed()
        is_declared = column.name in categorical or column.is_declared_categorical
        if not is_declared and (rule := numeric_rule(column)):
            numeric[column] = rule
    mark = find_mark(numeric, decimal, expects_point)
    return [
        _numbers(column, numeric[column], mark, has_group)
        if column in numeric
        else _labels(column, column.name in categorical, has_group)
        for column in columns
    ]


def repeated_identifier(column: Column) -> Iterator[Notice]:
    """Excluding an identifier does not keep a patient's rows together."""
    if numeric_rule(column):
        kind = _unusable.unusable_numbers(
            column.name, column.point[column.positions].clip(max=1e99)
        )
    else:
        kind = _unusable.unusable_labels(column)
    if kind == "identifier" and _unusable.grouping_advice(column):
        yield _unusable.left_out_notice(column, kind, has_group=False)


def _numbers(column: Column, rule: ColumnRule, mark: DecimalMark, has_group: bool) -> Predictor:
    values, notices = read_numbers(column, rule, mark)
    if kind := _unusable.unusable_numbers(column.name, values):
        return _left_out(column, kind, has_group)
    return Predictor(column, notices, rule, values)


def _labels(column: Column, is_declared: bool, has_group: bool) -> Predictor:
    if not is_declared and (kind := _unusable.unusable_labels(column)):
        return _left_out(column, kind, has_group)
    rule, notices = categorical_rule(column)
    if len(rule.levels) < 2:
        _, counts = column.labels()
        kind = {0: "empty", 1: "constant"}.get(len(counts), "rare_levels")
        return _left_out(column, kind, has_group)
    if not (is_declared or column.is_declared_categorical) and _is_mostly_numbers(column):
        message = (
            f"{quoted(column.name)} mixes numbers with other text, and was read as categories. "
            "If that text means missing, declare it with --missing."
        )
        notices.append(Notice(column.name, "mixed", message))
    return Predictor(column, notices, rule, read_labels(column, rule)[0])


def _is_mostly_numbers(column: Column) -> bool:
    plain = column.filled & column.is_number & ~column.is_bound & (column.units == "")
    return 2 * column.count(plain) > column.count(column.filled)


def _left_out(column: Column, kind: str, has_group: bool) -> Predictor:
    notice = _unusable.left_out_notice(column, kind, has_group=has_group)
    return Predictor(column, [notice], reason=_unusable.REASONS[kind])
