"""How each column was read, kept so that new rows are read in the same way."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from typing import Literal

from roclib.study._spelling import label_key, name_key, quoted

OTHER = "(other)"


@dataclass(frozen=True)
class ColumnRule:
    """A column of X. `levels` are its categories, in order, and `missing` its missing codes.

    Numbers may be followed by `unit`. If `has_words`, other text among them is a missing value.
    """

    name: str
    kind: Literal["numeric", "categorical"]
    levels: tuple[str, ...] = ()
    missing: tuple[str, ...] = ()
    unit: str = ""
    has_words: bool = False


def rules_to_json(rules: Sequence[ColumnRule]) -> list[dict[str, object]]:
    return [asdict(r) | {"levels": list(r.levels), "missing": list(r.missing)} for r in rules]


def rules_from_json(stored: object) -> tuple[ColumnRule, ...]:
    """The inverse of `rules_to_json`. Anything else raises a ValueError."""
    if not isinstance(stored, list) or not stored:
        raise ValueError("Its columns must be a list that is not empty.")
    rules = tuple(map(_rule, stored))
    if len({name_key(rule.name) for rule in rules}) < len(rules):
        raise ValueError("Two of its columns have the same name.")
    return rules


def _rule(stored: object) -> ColumnRule:
    if not isinstance(stored, dict) or not isinstance(name := stored.get("name"), str):
        raise ValueError("Each of its columns must have a name.")
    if unknown := stored.keys() - {field.name for field in fields(ColumnRule)}:
        raise ValueError(f"Its column {quoted(name)} has an unknown entry, {quoted(min(unknown))}.")
    kind, levels, missing = stored.get("kind"), stored.get("levels", []), stored.get("missing", [])
    unit, has_words = stored.get("unit", ""), stored.get("has_words", False)
    valid = {
        "kind": kind in ("numeric", "categorical"),
        "levels": _are_texts(levels)
        and len(set(map(label_key, levels))) == len(levels)
        and bool(levels) == (kind == "categorical"),
        "missing": _are_texts(missing),
        "unit": isinstance(unit, str),
        "has_words": isinstance(has_words, bool),
    }
    for entry, is_valid in valid.items():
        if not is_valid:
            raise ValueError(f"Its column {quoted(name)} has no valid {entry!r}.")
    return ColumnRule(name, stored["kind"], tuple(levels), tuple(missing), unit, has_words)


def _are_texts(stored: object) -> bool:
    return isinstance(stored, list) and all(isinstance(item, str) for item in stored)
