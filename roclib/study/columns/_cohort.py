"""From a table to the outcome, the groups and the predictors that the study uses."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from roclib.study._messages import Notice, WarningKind, counted, listed, quoted
from roclib.study.columns._audit import audit
from roclib.study.columns._column import Column, Mask, MissingCodes, parse_missing
from roclib.study.columns._predictors import Predictor, read_predictors, repeated_identifier
from roclib.study.columns._rules import FEWEST_ROWS, ColumnRule, check_decimal
from roclib.study.read._cells import find_column, label_key, one_or_many
from roclib.study.read._table import Source, Table, read_table

FEWEST_EVENTS = 10
MOST_OUTCOMES = 20


@dataclass(frozen=True)
class ColumnReport:
    """What became of a column. The counts are over the rows used.

    `reason` says why it was excluded, or is empty. `missing` counts its missing values, and
    `coded_missing` those among them that `--missing` declared.
    """

    name: str
    kind: Literal["numeric", "categorical", "excluded"]
    reason: str = ""
    missing: int = 0
    coded_missing: int = 0


@dataclass(frozen=True, eq=False)
class Cohort:
    """The usable part of a table.

    `X` is indexed from 0, and has float64 and categorical columns, with NaN where a value is
    missing; `rules` has an entry for each, in order. `groups` numbers the groups from 0.
    `columns` covers every column of the table, the target and the group too (as excluded).
    `rows_left_out` maps a reason, such as "no outcome", to a count above 0.
    """

    X: pd.DataFrame = field(repr=False)
    y: NDArray[np.bool_] = field(repr=False)
    groups: NDArray[np.intp] | None = field(repr=False)
    target: str
    positive: str
    group: str | None
    rules: tuple[ColumnRule, ...]
    columns: tuple[ColumnReport, ...]
    rows_read: int
    rows_left_out: dict[str, int]
    notices: tuple[Notice, ...]

    def resolve(self, name: object, option: str = "--impact") -> str:
        """The column of X that a user means by `name`. A ValueError says why there is none."""
        reports = {report.name: report for report in self.columns}
        report = reports[find_column(name, list(reports), option)]
        if report.kind == "excluded":
            raise ValueError(
                f"{option} names {quoted(report.name)}, which is not a predictor ({report.reason})."
            )
        return report.name


def prepare_cohort(
    table: Source,
    *,
    target: object,
    positive: object,
    group: object = None,
    exclude: str | Iterable[object] = (),
    categorical: str | Iterable[object] = (),
    missing: object = (),
    sheet: str | int | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
) -> Cohort:
    """Read, type and audit a table. Every argument is checked here, as the user gave it.

    Sheets and `header_row` count from 1. Each class has at least 10 rows, in at least 10 groups.
    """
    decimal = check_decimal(decimal)
    wanted = [target] if group is None else [target, group]
    read = read_table(table, wanted, sheet=sheet, header_row=header_row, encoding=encoding)
    names = list(read.columns)
    target = find_column(target, names, "--target")
    group = None if group is None else find_column(group, names, "--group")
    excluded = [find_column(name, names, "--exclude") for name in one_or_many(exclude)]
    declared = {find_column(name, names, "--categorical") for name in one_or_many(categorical)}
    codes = parse_missing(missing, names)
    if target == group or target in excluded:
        raise ValueError(f"The target {quoted(target)} cannot also be the group, or be excluded.")

    roles = {
        name: Column(name, read.columns[name], codes.named.get(name, ()))
        for name in (target, group)
        if name is not None
    }
    for column in roles.values():
        column.check_computed()
    is_event, label, label_notices = read_outcome(roles[target], positive)
    kept, rows_left_out = _usable_rows(roles.values())
    y = is_event[kept]
    groups = None if group is None else number_groups(roles[group], kept)
    check_enough(y, groups, label)

    set_aside = dict.fromkeys(excluded, "named by --exclude")
    set_aside |= dict(zip(roles, ("the target", "the group"), strict=False))
    candidates = [
        Column(name, cells[kept], codes.of_predictor(name), groups)
        for name, cells in read.columns.items()
        if name not in set_aside
    ]
    predictors = read_predictors(
        candidates, declared, decimal, expects_point=read.expects_point, has_group=bool(group)
    )
    X = pd.DataFrame({p.column.name: p.values for p in predictors if p.rule})
    if X.empty:
        causes = ", ".join(f"{quoted(p.column.name)} ({p.reason})" for p in predictors[:5])
        raise ValueError(f"No column is left to predict from{causes and ': ' + causes}.")

    reports = {name: ColumnReport(name, "excluded", reason) for name, reason in set_aside.items()}
    reports |= {predictor.column.name: _report(predictor) for predictor in predictors}
    notices = [
        *audit(X, y, has_group=bool(group)),
        *label_notices,
        *read.notices,
        *(notice for predictor in predictors for notice in predictor.notices),
        *([] if group else _excluded_identifiers(read, excluded)),
        *_code_notices(codes, candidates, list(roles.values())),
    ]
    return Cohort(
        X=X,
        y=y,
        groups=groups,
        target=target,
        positive=label,
        group=group,
        rules=tuple(predictor.rule for predictor in predictors if predictor.rule),
        columns=tuple(reports[name] for name in names),
        rows_read=len(kept),
        rows_left_out=rows_left_out,
        notices=tuple(notices),
    )


def _usable_rows(roles: Iterable[Column]) -> tuple[Mask, dict[str, int]]:
    # A row with no group could be any patient's, and so could fall on both sides of a split.
    known = [column.filled[column.positions] for column in roles]
    kept = known[0] & known[-1]
    left_out = {"no outcome": int((~known[0]).sum()), "no group": int((known[0] & ~kept).sum())}
    return kept, {reason: count for reason, count in left_out.items() if count}


def _report(predictor: Predictor) -> ColumnReport:
    column, rule = predictor.column, predictor.rule
    if rule is None:
        return ColumnReport(column.name, "excluded", predictor.reason)
    missing = int(pd.Series(predictor.values).isna().sum())
    return ColumnReport(column.name, rule.kind, "", missing, column.count(column.coded))


def _excluded_identifiers(table: Table, excluded: Iterable[str]) -> Iterator[Notice]:
    for name in dict.fromkeys(excluded):
        yield from repeated_identifier(Column(name, table.columns[name]))


def _code_notices(
    codes: MissingCodes, predictors: list[Column], roles: list[Column]
) -> Iterator[Notice]:
    for column in (*roles, *predictors):
        name = quoted(column.name)
        if count := column.count(column.coded):
            message = f"{name} has {counted(count, 'cell')} that --missing declares missing."
            yield Notice(column.name, WarningKind.DECLARED_MISSING, message)
        elif column.name in codes.named:
            message = f"No value of {name} is {listed(codes.named[column.name])}, from --missing."
            yield Notice(column.name, WarningKind.UNUSED_CODE, message)
    if codes.bare and not any(column.coded.any() for column in predictors):
        message = f"No value of any predictor is {listed(codes.bare)}, from --missing."
        yield Notice(None, WarningKind.UNUSED_CODE, message)


def read_outcome(column: Column, positive: object) -> tuple[Mask, str, list[Notice]]:
    """The rows that hold the positive label, and the table's own spelling of it."""
    names, counts = column.labels()
    target, key = quoted(column.name), label_key(positive)
    labels = [names[other] for other, _ in counts.most_common()]
    if not counts:
        raise ValueError(f"The target {target} has no values.")
    if len(counts) > MOST_OUTCOMES:
        raise ValueError(
            f"The target {target} has {len(counts):,} different values, such as "
            f"{listed(labels[:3])}. It should say whether the event happened."
        )
    if key not in counts:
        raise ValueError(
            f"--positive {quoted(positive)} does not occur in {target}, whose labels are "
            f"{listed(labels, MOST_OUTCOMES)}."
        )
    is_positive = np.array([other == key for other in column.keys])
    del counts[key]
    notices = [_several_negatives(column.name, names, counts)] if len(counts) > 1 else []
    return is_positive[column.positions], names[key], notices


def _several_negatives(target: str, names: dict[str, str], counts: Counter[str]) -> Notice:
    common = {key: count for key, count in counts.most_common() if count >= FEWEST_ROWS}
    parts = [f"{quoted(names[key])} ({counted(count, 'row')})" for key, count in common.items()]
    if rare := counts.total() - sum(common.values()):
        parts.append(f"{counted(len(counts) - len(common), 'rare label')} ({counted(rare, 'row')})")
    finding = (
        f"{quoted(target)} has more than two labels, and all these count as negative: "
        f"{', '.join(parts)}."
    )
    advice = f"To leave one out, give --missing {quoted(target + '=LABEL')}."
    return Notice(target, WarningKind.SEVERAL_LABELS, finding, advice)


def number_groups(column: Column, kept: Mask) -> NDArray[np.intp]:
    """In order of appearance, so that the folds do not depend on how the groups are spelt."""
    return pd.factorize(np.array(column.keys, dtype=object)[column.positions[kept]])[0]


def check_enough(y: Mask, groups: NDArray[np.intp] | None, positive: str) -> None:
    events, others = int(y.sum()), int((~y).sum())
    if min(events, others) < FEWEST_EVENTS:
        raise ValueError(
            f"Too few {'events' if events < FEWEST_EVENTS else 'rows without the event'}: the "
            f"table has {counted(events, 'row')} with {quoted(positive)} and {others:,} without, "
            f"but a study needs at least {FEWEST_EVENTS} of each."
        )
    if groups is None:
        return
    events, others = len(np.unique(groups[y])), len(np.unique(groups[~y]))
    if min(events, others) < FEWEST_EVENTS:
        raise ValueError(
            f"Too few groups: --group gives {events:,} with events and {others:,} with other "
            f"rows, but a study needs at least {FEWEST_EVENTS} of each."
        )
