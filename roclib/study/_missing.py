"""The codes that `--missing` declares, by column."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from roclib.study._spelling import find_column, label_key, name_key, one_or_many


@dataclass(frozen=True)
class MissingCodes:
    """Keys of labels: `bare` for every predictor, and `named` for single columns."""

    bare: tuple[str, ...]
    named: dict[str, tuple[str, ...]]

    def of_predictor(self, name: str) -> tuple[str, ...]:
        return tuple(sorted({*self.bare, *self.named.get(name, ())}))


def parse_missing(missing: object, names: Sequence[str]) -> MissingCodes:
    """From {"sbp": 999}, {"sbp": [999, -1]}, "sbp=999", 999, or a list of those."""
    bare: list[str] = []
    named: dict[str, tuple[str, ...]] = {}
    for item in one_or_many(missing):
        pairs = item.items() if isinstance(item, Mapping) else [_split(item, names)]
        for name, codes in pairs:
            keys = [label_key(code) for code in one_or_many(codes)]
            if name is None:
                bare += keys
            else:
                column = find_column(name, names, "--missing")
                named[column] = (*named.get(column, ()), *keys)
    return MissingCodes(tuple(bare), named)


def _split(item: object, names: Sequence[str]) -> tuple[object, object]:
    if not isinstance(item, str) or "=" not in item:
        return None, item
    # A name may hold an equals sign, and so may a code such as "<=5".
    splits = [(item[:i], item[i + 1 :]) for i, letter in enumerate(item) if letter == "="]
    known = set(map(name_key, names))
    for name, code in splits:
        if name_key(name) in known:
            return name, code
    return (None, item) if splits[0][0] in ("", "<", ">") else splits[0]
