"""The rows that have an outcome, with their groups, existing scores and subgroups."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from roclib.study._messages import Notice, WarningKind, counted, listed, quoted
from roclib.study.columns._column import (
    SPECIAL_MISSING,
    UNKNOWN,
    Column,
    Mask,
    MissingCodes,
    parse_missing,
)
from roclib.study.columns._rules import (
    FEWEST_ROWS,
    check_decimal,
    find_mark,
    numeric_rule,
    read_numbers,
)
from roclib.study.read._cells import find_column, find_columns, is_number, label_key
from roclib.study.read._table import SUMMARY, Table, rows_from

MOST_OUTCOMES = MOST_SUBGROUPS = 20
_NO_ANSWER = UNKNOWN | {"not known", "don't know", "don’t know", "refused", "not applicable"}


@dataclass(frozen=True, eq=False)
class LabelledRows:
    """`table` holds only the kept rows. The other fields are as in `Cohort`."""

    table: Table
    y: Mask
    groups: NDArray[np.intp] | None
    target: str
    positive: str
    group: str | None
    compared: dict[str, NDArray[np.float64]]
    subgroups: dict[str, NDArray[np.object_]]
    rows: pd.Series
    rows_read: int
    rows_left_out: dict[str, int]
    codes: MissingCodes
    notices: tuple[Notice, ...]

    def without(self, unwanted: Mask, reason: str) -> "LabelledRows":
        """The other rows. Their `table` stays as it was."""
        if not unwanted.any():
            return self
        return replace(
            self,
            y=self.y[~unwanted],
            groups=None if self.groups is None else pd.factorize(self.groups[~unwanted])[0],
            compared={name: values[~unwanted] for name, values in self.compared.items()},
            subgroups={name: labels[~unwanted] for name, labels in self.subgroups.items()},
            rows=self.rows[~unwanted],
            rows_left_out=self.rows_left_out | {reason: int(unwanted.sum())},
        )


def labelled_rows(
    table: Table,
    *,
    target: object,
    positive: object,
    group: object = None,
    compare: object = (),
    subgroup: object = (),
    missing: object = (),
    decimal: str | None = None,
) -> LabelledRows:
    """Keep the rows with an outcome and a group. Every argument is checked as the user gave it."""
    names, decimal = list(table.columns), check_decimal(decimal)
    target = find_column(target, names, "--target")
    group = None if group is None else find_column(group, names, "--group")
    scores = find_columns(compare, names, "--compare")
    strata = find_columns(subgroup, names, "--subgroup")
    codes = parse_missing(missing, names)
    if target in (group, *scores, *strata):
        raise ValueError(
            f"The target {quoted(target)} cannot also be the group, a score to compare or a "
            "subgroup."
        )
    if group in scores:
        raise ValueError(f"{quoted(group)} cannot be both the group and a score to compare.")

    roles = [_column(table, name, codes.named.get(name, ())) for name in (target, group) if name]
    notices = [*table.notices, *code_notices(codes, roles)]
    notices += _discard_unknown(roles[0], positive, table)
    is_event, label, label_notices = _read_outcome(roles[0], positive)
    # A row with no group could be any patient's, and so could fall on both sides of a split.
    has_outcome, has_group = (role.filled[role.positions] for role in (roles[0], roles[-1]))
    kept = has_outcome & has_group
    left_out = {"no outcome": (~has_outcome).sum(), "no group": (has_outcome & ~kept).sum()}
    y = is_event[kept]
    columns = {name: cells[kept] for name, cells in table.columns.items()}
    table = replace(table, cells=table.cells[kept], columns=columns)

    others = {name: _column(table, name, codes.of_predictor(name)) for name in (*scores, *strata)}
    compared = {}
    for name in scores:
        compared[name], found = _existing_score(others[name], y, table, decimal)
        notices += found
    return LabelledRows(
        table=table,
        y=y,
        groups=None if group is None else _number_groups(roles[1], kept),
        target=target,
        positive=label,
        group=group,
        compared=compared,
        subgroups={name: _subgroup_labels(others[name]) for name in strata},
        rows=pd.Series(columns[target].index.to_numpy(), table.cells.index),
        rows_read=len(kept),
        rows_left_out={reason: int(count) for reason, count in left_out.items() if count},
        codes=codes,
        notices=(*label_notices, *notices, *code_notices(codes, others.values())),
    )


def _column(table: Table, name: str, codes: Iterable[str]) -> Column:
    column = Column(name, table.column(name), codes)
    column.check_computed()
    return column


def code_notices(codes: MissingCodes, columns: Iterable[Column]) -> Iterator[Notice]:
    for column in columns:
        name = quoted(column.name)
        if count := column.count(column.coded):
            message = f"{name} has {counted(count, 'cell')} that --missing declares missing."
            yield Notice(column.name, WarningKind.DECLARED_MISSING, message)
        elif column.name in codes.named:
            message = f"No value of {name} is {listed(codes.named[column.name])}, from --missing."
            yield Notice(column.name, WarningKind.UNUSED_CODE, message)


def _discard_unknown(outcome: Column, positive: object, table: Table) -> Iterator[Notice]:
    """Mark as blank the values that would count as negative although they are no outcome."""
    unknown = outcome.among(SPECIAL_MISSING) & ~outcome.coded
    keys = np.array(outcome.keys, dtype=object)
    is_negative = outcome.filled & (keys != label_key(positive))
    no_answer = is_negative & outcome.among(_NO_ANSWER)
    # A survey's export has questions below the header, and the last rows may be totals.
    is_unique = (is_negative & ~no_answer & (outcome.counts == 1))[outcome.positions]
    numbers = np.nan_to_num(outcome.point, posinf=0, neginf=0)[outcome.positions]
    is_sum = (numbers > 2) & (2 * numbers == numbers.sum())
    extra = [
        i
        for i in np.flatnonzero(is_unique).tolist()
        if SUMMARY.fullmatch(keys[outcome.positions[i]])
        or is_sum[i]
        or (i < 3 and not any(map(is_number, table.cells.iloc[i])))
    ]
    headings = np.isin(np.arange(len(keys)), outcome.positions[extra])
    # If it is the only negative label, ND means "not detected".
    if (is_negative & ~no_answer & ~headings).any():
        unknown |= no_answer
        outcome.blank |= no_answer | headings
        if rows := table.columns[outcome.name].index[extra].tolist():
            finding = f"Extra header rows or totals were left out: {rows_from(rows)}."
            yield Notice(None, WarningKind.SKIPPED_ROWS, finding)
    if unknown.any():
        what = f"with an unknown outcome ({listed(sorted(set(keys[unknown])))})"
        finding = f"{quoted(outcome.name)} has {outcome.located(unknown, 'row', what)}."
        yield Notice(outcome.name, WarningKind.UNKNOWN_OUTCOME, finding, "Each was left out.")


def _read_outcome(column: Column, positive: object) -> tuple[Mask, str, list[Notice]]:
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


def _number_groups(column: Column, kept: Mask) -> NDArray[np.intp]:
    """In order of appearance, so that the folds do not depend on how the groups are spelt."""
    return pd.factorize(np.array(column.keys, dtype=object)[column.positions[kept]])[0]


def _existing_score(
    column: Column, y: Mask, table: Table, decimal: str | None
) -> tuple[NDArray[np.float64], list[Notice]]:
    name = quoted(column.name)
    if (rule := numeric_rule(column)) is None:
        raise ValueError(
            f"--compare names {name}, which does not hold numbers. Write the score as a number "
            "that rises with the risk."
        )
    # The first rows are enough to show which decimal mark the other columns use.
    others = (Column(other, cells.iloc[:500]) for other, cells in table.columns.items())
    mark = find_mark(filter(numeric_rule, others), decimal, table.expects_point)
    values, notices = read_numbers(column, rule, mark)
    if len(np.unique(y[~np.isnan(values)])) < 2:
        raise ValueError(f"--compare needs values of {name} in rows with and without the event.")
    return values, notices


def _subgroup_labels(column: Column) -> NDArray[np.object_]:
    column.keep_codes_as_written()
    names, _ = column.labels()
    if not 0 < len(names) <= MOST_SUBGROUPS:
        raise ValueError(
            f"--subgroup names {quoted(column.name)}, which has {len(names):,} different values, "
            f"but it needs 1 to {MOST_SUBGROUPS}. Add a column that puts the rows into a few "
            "categories, such as age bands, and name that column."
        )
    labels = np.array([names.get(key) for key in column.keys], dtype=object)
    return labels[column.positions]
