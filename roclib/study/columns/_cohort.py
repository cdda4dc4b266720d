"""From a table to the outcome, the groups and the predictors that the study uses."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from roclib.study._messages import counted, listed, quoted
from roclib.study._notices import Kind, Notice, settle
from roclib.study.columns._audit import audit
from roclib.study.columns._column import Column, Mask, MissingCodes
from roclib.study.columns._outcome import LabelledRows, Labels, Roles, code_notices, labelled_rows
from roclib.study.columns._predictors import Predictor, read_predictors
from roclib.study.columns._repeats import duplicate_rows, repeated_identifiers
from roclib.study.columns._rules import ColumnRule
from roclib.study.read._cells import find_column, find_columns, one_or_many
from roclib.study.read._table import Reading, Source, index_levels, read_table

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
    of a text file. The last four fields hold the user's answers, and the scores in `lower_is_worse`
    have been negated.
    """

    X: pd.DataFrame = field(repr=False)
    y: NDArray[np.bool_] = field(repr=False)
    groups: NDArray[np.intp] | None = field(repr=False)
    target: str
    labels: Labels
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
    codes: MissingCodes
    keep: tuple[str, ...]
    lower_is_worse: tuple[str, ...]
    excluded: tuple[str, ...] = ()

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
    roles: Roles,
    reading: Reading,
    *,
    exclude: object = (),
    predictors: object = (),
    categorical: object = (),
    questions: Iterable[Notice] = (),
) -> Cohort:
    """Read, type and audit a table. Every argument is checked here, as the user gave it.

    A QuestionError asks the table's questions together with the caller's own `questions`. Each
    class of the result has at least 10 rows, in at least 10 groups.
    """
    wanted = [roles.target] if roles.group is None else [roles.target, roles.group]
    named = [*one_or_many(exclude), *one_or_many(roles.keep)]
    kept = labelled_rows(read_table(table, wanted, reading, named), roles)
    names, codes = list(kept.table.columns), kept.codes
    declared = find_columns(categorical, names, "--categorical")
    excluded = find_columns(exclude, names, "--exclude")
    unwanted, set_aside = _set_aside(kept, excluded, predictors, declared)
    notices = [*questions, *kept.notices]
    check_enough(kept)

    candidates = [
        Column(name, kept.table.column(name), codes.of_predictor(name), kept.groups)
        for name in names
        if name not in set_aside
    ]
    found = read_predictors(candidates, kept.table, declared, kept.keep)
    X = pd.DataFrame({p.column.name: p.values for p in found if p.rule}, kept.rows.to_numpy())
    if X.empty:
        causes = ", ".join(f"{quoted(p.column.name)} ({p.reason})" for p in found[:5])
        raise ValueError(f"No column is left to predict from{causes and ': ' + causes}.")
    notices += [notice for predictor in found for notice in predictor.notices]
    notices += code_notices(codes, candidates)
    if codes.bare and not any(column.coded.any() for column in candidates):
        message = f"No value of any predictor is {listed(codes.bare)}, from --missing."
        notices.append(Notice(None, Kind.UNUSED_CODE, message))
    if kept.groups is None or kept.groups.max() + 1 == len(kept.y):
        unused = {name: kept.table.columns[name] for name in unwanted} | index_levels(kept.table)
        columns = [*candidates, *(Column(name, cells) for name, cells in unused.items())]
        notices += repeated_identifiers(columns, X, kept.y, can_exclude=True)
        notices += duplicate_rows(X, kept.target)

    no_data = X.isna().all(axis=1)
    notices += no_data_notice(no_data, "Each was left out.")
    kept, X = kept.without(no_data.to_numpy(), "no data"), X[~no_data].reset_index(drop=True)
    check_enough(kept)
    reports = {name: ColumnReport(name, "excluded", reason) for name, reason in set_aside.items()}
    reports |= {p.column.name: _report(p, ~no_data.to_numpy()) for p in found}
    return cohort_from(
        kept,
        X=X,
        rules=tuple(predictor.rule for predictor in found if predictor.rule),
        columns=tuple(reports[name] for name in names),
        excluded=tuple(excluded),
        notices=settle([*notices, *audit(X, kept.y)], kept.keep, excluded),
    )


def no_data_notice(no_data: "pd.Series[bool]", advice: str) -> Iterator[Notice]:
    """The notice of the rows that have no predictor at all. `no_data` is indexed by row number."""
    if no_data.any():
        finding = (
            f"The table has {counted(no_data.sum(), 'row')} with no value for any predictor, "
            f"starting at row {no_data.idxmax()}."
        )
        yield Notice(None, Kind.NO_DATA, finding, advice)


def cohort_from(kept: LabelledRows, **predictors: Any) -> Cohort:
    """The labelled rows, with the fields that describe their predictors."""
    shared = {key: value for key, value in vars(kept).items() if key != "table"}
    return Cohort(**shared | predictors, encoding=kept.table.encoding)


def _set_aside(
    kept: LabelledRows, excluded: list[str], predictors: object, categorical: Iterable[str]
) -> tuple[list[str], dict[str, str]]:
    """The columns that have no role, and the reason for every column that is not a predictor."""
    names = list(kept.table.columns)
    chosen = find_columns(predictors, names, "--predictors")
    if kept.target in excluded:
        raise ValueError(f"The target {quoted(kept.target)} cannot be excluded.")
    roles = {kept.target: "the target"} | dict.fromkeys(kept.compared, "named by --compare")
    roles |= {} if kept.group is None else {kept.group: "the group"}
    reasons = dict.fromkeys(excluded, "named by --exclude") | roles
    if both := [name for name in kept.keep if name in excluded]:
        raise ValueError(f"{quoted(both[0])} cannot be named by both --keep and --exclude.")
    for name in chosen:
        if name in reasons:
            raise ValueError(f"--predictors names {quoted(name)}, which is {reasons[name]}.")
    if both := [name for name in categorical if name in kept.compared]:
        raise ValueError(f"--categorical names {quoted(both[0])}, but --compare needs numbers.")
    unnamed = [name for name in names if chosen and name not in chosen]
    reasons = dict.fromkeys(unnamed, "not named by --predictors") | reasons
    return [name for name in reasons if name not in roles], reasons


def _report(predictor: Predictor, used: Mask) -> ColumnReport:
    column, rule = predictor.column, predictor.rule
    if rule is None:
        return ColumnReport(column.name, "excluded", predictor.reason)
    missing, coded = pd.Series(predictor.values).isna()[used], column.coded[column.positions][used]
    return ColumnReport(column.name, rule.kind, "", int(missing.sum()), int(coded.sum()))


def groups_by_class(y: Mask, groups: NDArray[np.intp] | None) -> tuple[int, int]:
    """How many groups hold an event, and how many a non-event. By default each row is a group."""
    groups = np.arange(len(y)) if groups is None else groups
    return len(np.unique(groups[y])), len(np.unique(groups[~y]))


def check_enough(kept: LabelledRows) -> None:
    """Refuse too few events. Questions about the outcome come first, as answers may add some."""
    events, others = groups_by_class(kept.y, kept.groups)
    if min(events, others) >= FEWEST_EVENTS:
        return
    settle(kept.notices, kept.keep)
    rows = groups_by_class(kept.y, None)
    if min(rows) >= FEWEST_EVENTS:
        raise ValueError(
            f"Too few groups: --group gives {events:,} with events and {others:,} with other "
            f"rows, but a study needs at least {FEWEST_EVENTS} of each."
        )
    raise ValueError(
        f"Too few {'events' if rows[0] < FEWEST_EVENTS else 'rows without the event'}: the table "
        f"has {counted(rows[0], 'row')} with {listed(kept.labels.positive)} and {rows[1]:,} "
        f"without, but a study needs at least {FEWEST_EVENTS} of each."
    )
