"""Find the table among a file's rows: below any titles, and above any totals and notes."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import islice

from roclib.study import _limits
from roclib.study._numbers import is_number
from roclib.study._spelling import label_key, name_key, tidy

HEADER_SEARCH = 100
_LONGEST_FOOTER = 30
_DIGIT = re.compile(r"\d")
_EXTREME = re.compile(r"min|max")
_SUMMARY = re.compile(
    r"((grand |sub)?totals?|sum|summe|gesamt|mean|average|median|count|sd|min|max)(:| ?\(.*\))?"
)


@dataclass(frozen=True, slots=True)
class Row:
    number: int
    cells: Sequence[object]

    def filled(self) -> list[object]:
        return [cell for cell in self.cells if tidy(cell)]

    def first_place(self) -> int:
        return next(place for place, cell in enumerate(self.cells) if tidy(cell))

    def at(self, place: int) -> object:
        return self.cells[place] if place < len(self.cells) else ""

    def keys(self) -> list[str]:
        return [name_key(cell) for cell in self.cells]

    def words(self) -> int:
        """How many different cells could be names."""
        return len({c for c in self.filled() if isinstance(c, str) and not is_number(c)})


def filled_rows(rows: Iterable[Sequence[object]], most: int | None = None) -> list[Row]:
    """The rows that hold anything, numbered from 1 with the empty ones counted."""

    def numbered() -> Iterable[Row]:
        width = count = 0
        for number, cells in enumerate(rows, start=1):
            if number > _limits.ROWS:
                _limits.check_shape(number, width)
            if any(cell != "" and tidy(cell) for cell in cells):
                width, count = max(width, len(cells)), count + 1
                _limits.check_shape(count, width)
                yield Row(number, cells)

    return list(islice(numbered(), most))


def find_header(rows: Sequence[Row], wanted: Collection[str], header_row: int | None) -> int:
    """The position of the row of names, which should hold some of the `wanted` keys."""
    if header_row is not None:
        for position, row in enumerate(rows):
            if row.number == header_row:
                return position
        raise ValueError(f"--header-row is {header_row}, but that row is empty. Rows count from 1.")
    top = rows[:HEADER_SEARCH]
    words = [row.words() for row in top]
    for position, row in enumerate(top):
        if not set(wanted).isdisjoint(row.keys()) and _heads(top, words, position):
            return position
    return words.index(max(words))


def _heads(rows: Sequence[Row], words: Sequence[int], position: int) -> bool:
    """A title may mention a wanted name, and so may a row of data. Neither is the header."""
    row, below = rows[position], rows[position + 1 :]
    is_title = bool(below) and (
        2 * len(row.filled()) <= len(below[len(below) // 2].filled())
        or (set(row.keys()) & set(below[0].keys()) - {""} and words[position + 1] > words[position])
    )
    is_data = any(
        len(above.cells) == len(row.cells) and count >= max(words[position], 2)
        for above, count in zip(rows[:position], words, strict=False)
    )
    return not is_title and not is_data


def holds_data(header: Row) -> bool:
    """Whether the supposed names are mostly numbers, other than rising ones such as years."""
    numbers = [label_key(cell) for cell in header.filled() if is_number(cell)]
    whole = [int(number) for number in numbers if number.isdecimal()]
    rising = len(whole) == len(numbers) and whole == sorted(set(whole))
    return 2 * len(numbers) > len(header.filled()) and not rising


def without_repeats(header: Row, body: Sequence[Row]) -> list[Row]:
    """Files that were joined end to end repeat their header."""
    first, names = header.first_place(), header.filled()
    return [row for row in body if row.at(first) != names[0] or row.filled() != names]


def without_footer(header: Row, body: list[Row], wanted: Collection[str]) -> list[Row]:
    start, earliest = len(body), max(1, len(body) - _LONGEST_FOOTER)
    while start > earliest and _looks_like_footer(body[start - 1], len(header.filled())):
        start -= 1
    above, names = body[:start], dict(enumerate(header.keys()))
    for position, row in enumerate(body[start:], start):
        place = row.first_place()
        label, last = name_key(row.cells[place]), tidy(above[-1].at(place))
        # "Total" may be a kind of hip replacement, and "Max" a patient.
        is_value = (
            any(earlier.at(place) == row.cells[place] for earlier in above)
            or (names.get(place) in wanted and " " not in label and not _DIGIT.search(last))
            or _EXTREME.fullmatch(label)
        )
        if not is_value:
            return body[:position]
    return body


def _looks_like_footer(row: Row, width: int) -> bool:
    first, *others = row.filled()
    if not isinstance(first, str) or is_number(first) or width < 2:
        return False
    text = name_key(first)
    if _SUMMARY.fullmatch(text):
        return all(is_number(cell) or str(cell).startswith(("=", "#")) for cell in others)
    if others:
        return len(others) == 1 and text.endswith(":")
    # A lone word with a digit in it is rather the identifier of a patient with no values.
    return row.first_place() == 0 and (" " in text or not _DIGIT.search(text))


def check_lengths(header: Row, body: Sequence[Row]) -> list[int]:
    """Refuse a text file's rows whose cells may have moved right. Give the short rows' numbers."""
    width = len(header.cells)
    last = max(place for place, cell in enumerate(header.cells) if tidy(cell))
    long = [row for row in body if len(row.cells) > width]
    # An empty cell at the end may have been pushed there, if the last column has empty cells.
    doubtful = 0 < 2 * len(long) < len(body) and any(
        not tidy(row.cells[last]) for row in body if len(row.cells) > last
    )
    for row in long:
        if doubtful or any(map(tidy, row.cells[width:])):
            raise ValueError(
                f"Row {row.number} has {len(row.cells)} cells, but the header in row "
                f"{header.number} has {width}. Put quotation marks round cells that hold the "
                "separator, name every column, or give --header-row."
            )
    return [row.number for row in body if len(row.cells) <= last]
