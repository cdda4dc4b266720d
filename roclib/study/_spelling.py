"""When two names or two labels are the same, and how messages quote them."""

import difflib
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f\u00ad\u200b\u200e\u200f\u2060\ufeff\ud800-\udfff]")
# A comma before exactly three digits may part thousands, so such a code stays as it is written.
_CODE = re.compile(r"(?![+-]?[1-9]\d{0,2},\d{3}$)[+-]?(?:\d+[.,]?\d*|\.\d+)(?:e[+-]\d\d)?", re.A)
_TRUTH = {"true": "1", "false": "0"}


def tidy(cell: object) -> str:
    """The cell's text on one line, without stray spaces or invisible characters."""
    text = "" if cell is None else str(cell)
    return unicodedata.normalize("NFC", " ".join(_INVISIBLE.sub("", text).split()))


def name_key(name: object) -> str:
    return unicodedata.normalize("NFKC", tidy(name)).casefold()


def label_key(label: object) -> str:
    """Equal for "M" and "m ", and for 1, 1.0, "01", "1,0" and True."""
    text = name_key(label).replace("−", "-")
    if not is_code(text):
        return _TRUTH.get(text, text)
    # A float would merge long identifiers.
    digits = f"{Decimal(text.replace(',', '.')):f}"
    digits = digits.rstrip("0").rstrip(".") if "." in digits else digits
    return "0" if digits == "-0" else digits


def is_code(text: str) -> bool:
    return _CODE.fullmatch(text) is not None


def find_column(name: object, names: Sequence[str], option: str) -> str:
    """The one of `names` that a user means, whatever its spaces and capitals."""
    by_key = {name_key(known): known for known in names}
    if name_key(name) in by_key:
        return by_key[name_key(name)]
    hint = suggestion(name, names) or f" The columns are {listed(names)}."
    raise ValueError(f"{option} names {quoted(name)}, but there is no such column.{hint}")


def suggestion(name: object, names: Sequence[str]) -> str:
    by_key = {name_key(known): known for known in names}
    nearest = difflib.get_close_matches(name_key(name), by_key, n=1)
    return f" Did you mean {quoted(by_key[nearest[0]])}?" if nearest else ""


def one_or_many(given: object) -> list[object]:
    """An option's values, where a lone one stands for a list of one."""
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        return [] if given is None else [given]
    return list(given)


def quoted(value: object) -> str:
    text = tidy(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def listed(values: Sequence[object], most: int = 12) -> str:
    more = f" and {len(values) - most:,} more" if len(values) > most else ""
    return ", ".join(map(quoted, values[:most])) + more


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
