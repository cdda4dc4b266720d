"""Which rows are events, and which belong together."""

from collections import Counter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from roclib.study._categorical import FEWEST_ROWS
from roclib.study._column import Column, Mask
from roclib.study._notice import Notice
from roclib.study._spelling import counted, label_key, listed, quoted

FEWEST_EVENTS = 10
MOST_OUTCOMES = 20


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
    message = (
        f"{quoted(target)} has more than two labels, and all these count as negative: "
        f"{', '.join(parts)}. To leave one out, give --missing {quoted(target + '=LABEL')}."
    )
    return Notice(target, "several_labels", message)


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
