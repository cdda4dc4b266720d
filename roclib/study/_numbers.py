"""Numbers as people write them: 1,234.5 and 1.234,5, <0.5, 12% and 70 kg."""

import re
from collections.abc import Sequence
from decimal import Decimal
from math import inf, isnan, nan
from numbers import Real
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from roclib.study._spelling import tidy


class Figure(NamedTuple):
    """A cell's value if the decimal mark is a point, and if it is a comma. NaN if it has none."""

    point: float = nan
    comma: float = nan
    is_bound: bool = False
    unit: str = ""


_PLAIN = re.compile(r"(?P<doubtful>-?[1-9]\d{0,2}[.,]\d{3})|-?\d+(?:[.,]\d+)?", re.A)
_WRITTEN = re.compile(
    r"(?P<bound>[<>]=?|[≤≥])? ?(?P<sign>[+-])? ?(?P<currency>[$€£¥])? ?(?P<late_sign>-)?"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,' ]*[0-9])?\.?)(?P<exponent>e[+-]?[0-9]+)?"
    # Most single letters joined to a number make a code, such as stage 3a.
    r"(?P<or_more>\+)?(?P<unit> ?[%$€£¥gmy]| (?:[^\W\d]|°)\S{0,11}|(?:[^\W\d_]|°){2}[a-z/²]{0,8})?"
)
_ACCOUNTANTS = re.compile(r"\((.+)\)|(.*[.,]\d+)-")
# Thousands are parted in threes, or in India in twos before the last three.
_DIGITS = {
    mark: re.compile(
        rf"(\d*|[1-9]\d{{0,2}}(?:[{other}' ]\d{{3}})+|[1-9]\d?(?:[{other}]\d\d)+[{other}]\d{{3}})"
        rf"(?:[{mark}](\d*))?"
    )
    for mark, other in (".,", ",.")
}
_LOOKALIKES = str.maketrans("−–’０１２３４５６７８９．，－", "--'0123456789.,-")
_NUMBER_TYPES = (int, Real, Decimal)
_INFINITE = {sign + word for sign in ("", "+", "-") for word in ("inf", "infinity", "∞")}


def read_figures(
    cells: Sequence[object],
) -> tuple[NDArray[np.float64], NDArray[np.float64], dict[int, Figure]]:
    """Each cell's two readings, and by position the figures of all but the plain numbers.

    Plain numbers come in millions, so they take a short cut to what `read_figure` would give.
    """
    point, comma, others = [], [], {}
    for position, cell in enumerate(cells):
        if type(cell) is float:
            by_point = by_comma = cell
        elif type(cell) is str and (plain := _PLAIN.fullmatch(cell)):
            if plain.lastgroup:
                by_point = float(cell.replace(",", ""))
                by_comma = float(cell.replace(".", "").replace(",", "."))
            else:
                by_point = nan if "," in cell else float(cell)
                by_comma = nan if "." in cell else float(cell.replace(",", "."))
        else:
            by_point, by_comma, _, _ = others[position] = read_figure(cell)
        point.append(by_point)
        comma.append(by_comma)
    return np.array(point), np.array(comma), others


def read_figure(cell: object) -> Figure:
    if isinstance(cell, str):
        return _read_text(tidy(cell).lower().translate(_LOOKALIKES))
    if isinstance(cell, _NUMBER_TYPES) and not isinstance(cell, bool):
        try:
            return Figure(float(cell), float(cell))
        except OverflowError:
            return Figure(inf, inf)
    return Figure()


def is_number(cell: object) -> bool:
    point, comma, _, unit = read_figure(cell)
    return not (isnan(point) and isnan(comma)) and unit in ("", "%")


def _read_text(text: str) -> Figure:
    if text in _INFINITE:
        return Figure(inf, inf)
    if negative := _ACCOUNTANTS.fullmatch(text):
        text = "-" + (negative[1] or negative[2])
    if not (parts := _WRITTEN.fullmatch(text)):
        return Figure()
    sign = "-" if "-" in (parts["sign"], parts["late_sign"]) else ""
    unit = (parts["currency"] or "") + (parts["unit"] or "").strip()

    def value(mark: str) -> float:
        if not (digits := _DIGITS[mark].fullmatch(parts["digits"])):
            return nan
        whole = re.sub(r"\D", "", digits[1])
        number = float(f"{sign}0{whole}.{digits[2] or ''}{parts['exponent'] or ''}")
        return float(Decimal(repr(number)) / 100) if unit == "%" else number

    return Figure(value("."), value(","), bool(parts["bound"] or parts["or_more"]), unit)
