"""From a table to the outcome, the groups and the predictors that the study uses."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from roclib.study._messages import Notice, WarningKind, counted, listed, quoted
from roclib.study.columns._audit import audit
from roclib.study.columns._column import Column, Mask
from roclib.study.columns._outcome import LabelledRows, code_notices, labelled_rows
from roclib.study.columns._predictors import Predictor, read_predictors, repeated_identifier
from roclib.study.columns._rules import ColumnRule, check_decimal
from roclib.study.read._cells import find_column, find_columns
from roclib.study.read._table import Source, read_table

FEWEST_EVENTS = 10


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

    `compared` holds existing scores, with NaN for a missing one, and `subgroups` holds labels, with
    None. `rows` numbers the rows as messages do, and has the table's own index. `encoding` is that
    of a text file.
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
    compared: dict[str, NDArray[np.float64]] = field(repr=False)
    subgroups: dict[str, NDArray[np.object_]] = field(repr=False)
    rows: pd.Series = field(repr=False)
    encoding: str | None

    @property
    def n_groups(self) -> int | None:
        return None if self.groups is None else len(np.unique(self.groups))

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
    predictors: str | Iterable[object] | None = None,
    compare: str | Iterable[object] | None = (),
    subgroup: str | Iterable[object] | None = (),
    categorical: str | Iterable[object] = (),
    missing: object = (),
    sheet: str | int | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
    separator: str | None = None,
) -> Cohort:
    """Read, type and audit a table. Every argument is checked here, as the user gave it.

    Sheets and `header_row` count from 1. Each class has at least 10 rows, in at least 10 groups.
    """
    decimal = check_decimal(decimal)
    wanted = [target] if group is None else [target, group]
    read = read_table(
        table, wanted, sheet=sheet, header_row=header_row, encoding=encoding, separator=separator
    )
    kept = labelled_rows(
        read,
        target=target,
        positive=positive,
        group=group,
        compare=compare,
        subgroup=subgroup,
        missing=missing,
        decimal=decimal,
    )
    names, codes, has_group = list(read.columns), kept.codes, kept.group is not None
    declared = find_columns(categorical, names, "--categorical")
    unwanted, set_aside = _set_aside(kept, exclude, predictors, declared)
    check_enough(kept.y, kept.groups, kept.positive)

    candidates = [
        Column(name, kept.table.column(name), codes.of_predictor(name), kept.groups)
        for name in names
        if name not in set_aside
    ]
    found = read_predictors(
        candidates, declared, decimal, expects_point=read.expects_point, has_group=has_group
    )
    X = pd.DataFrame({p.column.name: p.values for p in found if p.rule})
    if X.empty:
        causes = ", ".join(f"{quoted(p.column.name)} ({p.reason})" for p in found[:5])
        raise ValueError(f"No column is left to predict from{causes and ': ' + causes}.")

    reports = {name: ColumnReport(name, "excluded", reason) for name, reason in set_aside.items()}
    reports |= {predictor.column.name: _report(predictor) for predictor in found}
    notices = [*audit(X, kept.y, has_group=has_group), *kept.notices]
    notices += [notice for predictor in found for notice in predictor.notices]
    for name in [] if has_group else unwanted:
        notices += repeated_identifier(Column(name, read.columns[name]))
    notices += code_notices(codes, candidates)
    if codes.bare and not any(column.coded.any() for column in candidates):
        message = f"No value of any predictor is {listed(codes.bare)}, from --missing."
        notices.append(Notice(None, WarningKind.UNUSED_CODE, message))
    return cohort_from(
        kept,
        X=X,
        rules=tuple(predictor.rule for predictor in found if predictor.rule),
        columns=tuple(reports[name] for name in names),
        notices=tuple(dict.fromkeys(notices)),  # A subgroup that is a predictor is read twice.
    )


def cohort_from(kept: LabelledRows, **predictors: Any) -> Cohort:
    """The labelled rows, with the fields that describe their predictors."""
    shared = {key: value for key, value in vars(kept).items() if key not in ("table", "codes")}
    return Cohort(**shared | predictors, encoding=kept.table.encoding)


def _set_aside(
    kept: LabelledRows, exclude: object, predictors: object, categorical: Iterable[str]
) -> tuple[list[str], dict[str, str]]:
    """The columns that have no role, and the reason for every column that is not a predictor."""
    names = list(kept.table.columns)
    excluded = find_columns(exclude, names, "--exclude")
    chosen = find_columns(predictors, names, "--predictors")
    if kept.target in excluded:
        raise ValueError(f"The target {quoted(kept.target)} cannot be excluded.")
    roles = {kept.target: "the target"} | dict.fromkeys(kept.compared, "named by --compare")
    roles |= {} if kept.group is None else {kept.group: "the group"}
    reasons = dict.fromkeys(excluded, "named by --exclude") | roles
    for name in chosen:
        if name in reasons:
            raise ValueError(f"--predictors names {quoted(name)}, which is {reasons[name]}.")
    if both := [name for name in categorical if name in kept.compared]:
        raise ValueError(f"--categorical names {quoted(both[0])}, but --compare needs numbers.")
    unnamed = [name for name in names if chosen and name not in chosen]
    reasons = dict.fromkeys(unnamed, "not named by --predictors") | reasons
    return [name for name in reasons if name not in roles], reasons


def _report(predictor: Predictor) -> ColumnReport:
    column, rule = predictor.column, predictor.rule
    if rule is None:
        return ColumnReport(column.name, "excluded", predictor.reason)
    missing = int(pd.Series(predictor.values).isna().sum())
    return ColumnReport(column.name, rule.kind, "", missing, column.count(column.coded))


def groups_by_class(y: Mask, groups: NDArray[np.intp] | None) -> tuple[int, int]:
    """How many groups hold an event, and how many a non-event. By default each row is a group."""
    groups = np.arange(len(y)) if groups is None else groups
    return len(np.unique(groups[y])), len(np.unique(groups[~y]))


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
    events, others = groups_by_class(y, groups)
    if min(events, others) < FEWEST_EVENTS:
        raise ValueError(
            f"Too few groups: --group gives {events:,} with events and {others:,} with other "
            f"rows, but a study needs at least {FEWEST_EVENTS} of each."
        )
