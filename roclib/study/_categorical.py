"""A column's categories, and which of them each row holds."""

from decimal import Decimal

import numpy as np
import pandas as pd

from roclib.study._column import Column, Mask
from roclib.study._notice import Notice
from roclib.study._rules import OTHER, ColumnRule
from roclib.study._spelling import counted, is_code, label_key, quoted

MOST_LEVELS = 50
FEWEST_ROWS = 5


def common_keys(column: Column) -> list[str]:
    """The labels, commonest first, that have enough rows to be given a weight and be named."""
    _, counts = column.labels()
    enough = min(FEWEST_ROWS, max(2, counts.total() / 20))
    common = [key for key, count in counts.most_common() if count >= enough]
    return [key for key in common if key not in column.private_keys][:MOST_LEVELS]


def categorical_rule(column: Column) -> tuple[ColumnRule, list[Notice]]:
    names, counts = column.labels()
    kept = sorted(set(common_keys(column)) - {OTHER}, key=_numbers_first)
    levels = [names[key] for key in kept]
    name, notices = quoted(column.name), []
    if rare := counts.total() - sum(counts[key] for key in kept):
        levels += [OTHER] * (rare >= FEWEST_ROWS)
        fate = f"pooled as {quoted(OTHER)}" if OTHER in levels else "read as missing"
        labels = counted(len(counts) - len(kept), "rare label")
        message = f"{name} has {labels}, in {counted(rare, 'row')}, {fate}."
        notices.append(Notice(column.name, "rare_levels", message))
    if merged := sum(len(ways) > 1 for ways in column.spellings().values()):
        message = f"{name} spells {counted(merged, 'label')} in several ways, read as the same."
        notices.append(Notice(column.name, "spelling", message))
    return ColumnRule(column.name, "categorical", tuple(levels), column.codes), notices


def read_labels(column: Column, rule: ColumnRule) -> tuple["pd.Categorical[str]", Mask]:
    """The rows' categories, and which of the column's values are none of them."""
    places = {label_key(level): place for place, level in enumerate(rule.levels)}
    codes = np.array([places.get(key, -1) for key in column.keys])
    codes[column.coded] = -1
    unknown = column.filled & (codes < 0)
    codes[unknown] = places.get(OTHER, -1)
    return pd.Categorical.from_codes(codes[column.positions], pd.Index(rule.levels)), unknown


def _numbers_first(key: str) -> tuple[bool, Decimal, str]:
    return not is_code(key), Decimal(key if is_code(key) else 0), key
