"""How each column was read, kept so that new rows are read in the same way."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class ColumnRule:
    """A column of X. `levels` are its categories, in order, and `missing` its missing codes."""

    name: str
    kind: Literal["numeric", "categorical"]
    levels: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()


def rules_to_json(rules: Sequence[ColumnRule]) -> list[dict[str, object]]:
    return [
        {"name": r.name, "kind": r.kind, "levels": list(r.levels), "missing": list(r.missing)}
        for r in rules
    ]


def rules_from_json(stored: object) -> tuple[ColumnRule, ...]:
    """The inverse of `rules_to_json`. Anything else raises a ValueError."""
    if not isinstance(stored, list) or not stored:
        raise ValueError("Its columns must be a list that is not empty.")
    return tuple(
        ColumnRule(r["name"], r["kind"], tuple(r["levels"]), tuple(r["missing"])) for r in stored
    )
