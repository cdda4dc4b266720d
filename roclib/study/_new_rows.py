"""Read rows to be scored, by the rules of the table that the model was fitted on."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd

from roclib.study._categorical import read_labels
from roclib.study._column import Column
from roclib.study._notice import Notice
from roclib.study._numeric import check_decimal, find_mark, read_numbers
from roclib.study._rules import OTHER, ColumnRule
from roclib.study._scored import ADDED
from roclib.study._spelling import counted, listed, name_key, quoted, suggestion
from roclib.study._table import Source, Table, read_table


@dataclass(frozen=True, eq=False)
class NewRows:
    """`cells` is the input as it came, with a DataFrame's own index. `X` is like `Cohort.X`."""

    cells: pd.DataFrame
    X: pd.DataFrame
    notices: tuple[Notice, ...]


def read_new_rows(
    table: Source,
    rules: Sequence[ColumnRule],
    *,
    sheet: str | int | None = None,
    decimal: str | None = None,
    header_row: int | None = None,
    encoding: str | None = None,
) -> NewRows:
    """Every row, in order. An unseen category is counted, and is NaN or the pooled level."""
    decimal = check_decimal(decimal)
    wanted = [rule.name for rule in rules]
    read = read_table(table, wanted, sheet=sheet, header_row=header_row, encoding=encoding)
    columns = _needed_columns(read, rules)
    numeric = [column for rule, column in columns.items() if rule.kind == "numeric"]
    mark = find_mark(numeric, decimal, read.expects_point)

    X: dict[str, Any] = {}
    notices = [notice for notice in read.notices if notice.kind != "unnamed"]
    for rule, column in columns.items():
        column.check_computed()
        if rule.kind == "numeric":
            X[rule.name], found = read_numbers(column, rule, mark)
        else:
            X[rule.name], found = _categories(column, rule)
        notices += found or _emptiness(rule.name, X[rule.name])
    return NewRows(read.cells, pd.DataFrame(X), tuple(notices))


def _needed_columns(table: Table, rules: Sequence[ColumnRule]) -> dict[ColumnRule, Column]:
    spare = {name_key(name): name for name in table.columns}
    found = {rule: spare.pop(name_key(rule.name), "") for rule in rules}
    if absent := [rule.name for rule, name in found.items() if not name]:
        raise ValueError(
            f"The table lacks {counted(len(absent), 'column')} that the model needs: "
            f"{listed(absent)}.{suggestion(absent[0], list(spare.values()))}"
        )
    for key in map(name_key, found.values()):
        if key in ADDED and (renamed := spare.get(f"input_{key}")):
            raise ValueError(
                f"The table seems to have been scored already: the model needs {quoted(key)}, "
                f"which may now be {quoted(renamed)}. Score the original, or remove the wrong one."
            )
    return {
        rule: Column(rule.name, table.columns[name], rule.missing) for rule, name in found.items()
    }


def _emptiness(name: str, values: Any) -> list[Notice]:
    """One patient may lack a value. If all do, the column was probably lost on the way."""
    known = pd.Series(values).notna()
    if len(known) == 1 or known.any():
        return []
    return [Notice(name, "empty", f"{quoted(name)} is missing in every row.")]


def _categories(column: Column, rule: ColumnRule) -> tuple["pd.Categorical[str]", list[Notice]]:
    values, unknown = read_labels(column, rule)
    if not unknown.any():
        return values, []
    message = (
        f"{quoted(rule.name)} has an unseen or rare category in "
        f"{counted(column.count(unknown), 'row')}, starting at row {column.first_row(unknown)}. "
        f"Each was read as {quoted(OTHER) if OTHER in rule.levels else 'missing'}."
    )
    return values, [Notice(rule.name, "unseen_category", message)]
