"""Read each candidate predictor, and leave out identifiers, dates, free text and constants."""

import datetime
import math
import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from roclib.study._messages import Notice, WarningKind, quoted, tidy
from roclib.study.columns._column import Column
from roclib.study.columns._rules import (
    MOST_LEVELS,
    ColumnRule,
    DecimalMark,
    categorical_rule,
    common_keys,
    find_mark,
    lists_of_choices,
    numeric_rule,
    read_labels,
    read_numbers,
)

REASONS = {
    WarningKind.IDENTIFIER: "an identifier",
    WarningKind.DATE: "dates or times",
    WarningKind.FREE_TEXT: "free text",
    WarningKind.NOT_A_NUMBER: "measurements that are not plain numbers",
    WarningKind.MANY_LEVELS: "too many categories",
    WarningKind.RARE_LEVELS: "fewer than two common categories",
    WarningKind.CONSTANT: "a single value",
    WarningKind.EMPTY: "no values",
}
_ADVICE = {
    WarningKind.DATE: "To use it, turn it into a number, such as an age.",
    WarningKind.NOT_A_NUMBER: "To use it, give each cell one number, and all the same unit.",
    WarningKind.MANY_LEVELS: f"With --categorical, its {MOST_LEVELS} commonest labels are used.",
}

_PERSON = "patient|subject|participant|person|customer"
_RECORD = (
    f"{_PERSON}|pat|pt|subj|record|case|study|sample|row|nhs|hospital|chart|serial|mrn|account"
    "|encounter|phone"
)
_ID_NAME = re.compile(
    r"(.* )?(id|identifier|mrn|ssn|uuid|guid|pid|eid|usubjid|seqn|surname|email|phone)( \d+)?"
    r"|id .*|unnamed \d+|index|name|(.* )?(zip|(zip|post|postal) ?code)"
    rf"|(.* )?({_RECORD}) ?(id|no|nr|nbr|num|number|code|key)"
)
_PERSON_NAME = re.compile(
    rf"id|mrn|e ?mail( address)?|({_PERSON})( ?id)?"
    rf"|(.* )?({_PERSON}|pat|pt|first|last|full|given|family|fore|sur) ?name"
)
_DATE_WORD = "date|datetime|dt|dob|timestamp"
_DATE_NAME = re.compile(rf"(.* )?({_DATE_WORD})( .*)?")
# "Cost to date" is a quantity, but "cost centre id" and "date paid" are not.
_QUANTITY_NAME = re.compile(
    rf"(?!.*(?<! to )\b((id|code|no|number)$|({_DATE_WORD})\b))"
    r"(.* )?(age|amount|charge|cost|count|day|dose|hour|income|load|minute|month|paid|price|rank"
    r"|salary|score|total|week|year)s?( .*)?"
)
_TEXT_NAME = re.compile(r"(.* )?(notes?|comments?|remarks?|free ?text)")
_RATIO = re.compile(r"\d{1,3} ?/ ?\d{1,3}")
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)"
_DATE = re.compile(
    r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.]) ?\d\d?\3 ?(\d\d){1,2})([t ].*)?"
    r"|(19|20)\d\d[-/](0\d|1[0-2])|\d\d?/(19|20)\d\d"
    r"|(?!1:\d\d$)\d\d?:[0-5]\d(:\d\d\S*)?( ?[ap]m)?"  # 1:40 is a titre.
    rf"|([a-z]+,? )?\d\d?(st|nd|rd|th|\.)?[- /]?{_MONTH}[a-z]*\.?[- /]?\d.*|\d\d?[- ]{_MONTH}"
    # With no day before it, a word such as "Decadron" needs a year to be a month.
    rf"|([a-z]+,? )?{_MONTH}(\.?[- /]?\d|[a-z]*\.?[- /](\d\d?[a-z]*,? )?(19|20)\d\d\b).*"
)
_TIMES = (datetime.date, datetime.time, datetime.timedelta, np.datetime64, pd.Period)


@dataclass(frozen=True, eq=False)
class Predictor:
    """A column with its rule and its values, or else with the reason that it is left out."""

    column: Column
    notices: list[Notice]
    rule: ColumnRule | None = None
    values: "NDArray[np.float64] | pd.Categorical[str] | None" = None
    reason: str = ""


def read_predictors(
    columns: Sequence[Column],
    categorical: Collection[str],
    decimal: str | None,
    *,
    expects_point: bool,
    has_group: bool,
) -> list[Predictor]:
    numeric: dict[Column, ColumnRule] = {}
    for column in columns:
        column.check_computed()
        is_declared = column.name in categorical or column.is_declared_categorical
        if not is_declared and (rule := numeric_rule(column)):
            numeric[column] = rule
    for column in lists_of_choices(list(numeric), decimal, expects_point):
        del numeric[column]
    mark = find_mark(numeric, decimal, expects_point)
    return [
        _numeric_predictor(column, numeric[column], mark, has_group)
        if column in numeric
        else _categorical_predictor(column, column.name in categorical, has_group)
        for column in columns
    ]


def repeated_identifier(column: Column) -> Iterator[Notice]:
    """Excluding an identifier does not keep a patient's rows together."""
    if numeric_rule(column):
        kind = unusable_numbers(column.name, column.point[column.positions].clip(max=1e99))
    else:
        kind = unusable_labels(column)
    if kind == WarningKind.IDENTIFIER and grouping_advice(column):
        yield left_out_notice(column, kind, has_group=False)


def _numeric_predictor(
    column: Column, rule: ColumnRule, mark: DecimalMark, has_group: bool
) -> Predictor:
    values, notices = read_numbers(column, rule, mark)
    if kind := unusable_numbers(column.name, values):
        return _left_out(column, kind, has_group)
    # A spreadsheet stores the dates from 1990 to 2034 as these numbers.
    are_days = np.nanmin(values) >= 32_874 and np.nanmax(values) < 49_310
    if are_days and not _QUANTITY_NAME.fullmatch(_words(column.name)):
        finding = f"{quoted(column.name)} was used as numbers, but may hold a spreadsheet's dates."
        advice = "If it does, leave it out with --exclude."
        notices.append(Notice(column.name, WarningKind.DATE, finding, advice))
    return Predictor(column, notices, rule, values)


def _categorical_predictor(column: Column, is_declared: bool, has_group: bool) -> Predictor:
    column.keep_codes_as_written()
    if not is_declared and (kind := unusable_labels(column)):
        return _left_out(column, kind, has_group)
    rule, notices = categorical_rule(column)
    if len(rule.levels) < 2:
        _, counts = column.labels()
        too_few = {0: WarningKind.EMPTY, 1: WarningKind.CONSTANT}
        kind = too_few.get(len(counts), WarningKind.RARE_LEVELS)
        return _left_out(column, kind, has_group)
    if not (is_declared or column.is_declared_categorical) and _is_mostly_numbers(column):
        finding = (
            f"{quoted(column.name)} mixes numbers with other text, and was read as categories."
        )
        advice = "If that text means missing, declare it with --missing."
        notices.append(Notice(column.name, WarningKind.MIXED, finding, advice))
    return Predictor(column, notices, rule, read_labels(column, rule)[0])


def _is_mostly_numbers(column: Column) -> bool:
    plain = column.filled & column.is_number & ~column.is_bound & (column.units == "")
    return 2 * column.count(plain) > column.count(column.filled)


def _left_out(column: Column, kind: WarningKind, has_group: bool) -> Predictor:
    notice = left_out_notice(column, kind, has_group=has_group)
    return Predictor(column, [notice], reason=REASONS[kind])


def unusable_numbers(name: str, values: NDArray[np.float64]) -> WarningKind | None:
    """A key of `REASONS`, or None for a column of measurements."""
    known = values[~np.isnan(values)]
    distinct = np.unique(known)
    if len(distinct) < 2:
        return WarningKind.CONSTANT if len(distinct) else WarningKind.EMPTY
    if _QUANTITY_NAME.fullmatch(_words(name)) and not _are_packed_dates(distinct):
        return None
    if _DATE_NAME.fullmatch(_words(name)) and np.median(known) > 10_000:  # Days or seconds since.
        return WarningKind.DATE
    if (distinct % 1).any():
        return None
    if _named_identifier(name, len(distinct), len(known)):
        return WarningKind.IDENTIFIER
    if _are_packed_dates(distinct):
        return WarningKind.DATE
    return (
        WarningKind.IDENTIFIER
        if _are_serial(known, distinct) or _are_long(known, distinct)
        else None
    )


def unusable_labels(column: Column) -> WarningKind | None:
    """A key of `REASONS`, or None for a column of categories."""
    _, counts = column.labels()
    total, common = counts.total(), common_keys(column)
    if len(counts) < 2:
        return WarningKind.CONSTANT if counts else WarningKind.EMPTY
    is_date = np.array([_is_date(value) for value in column.values])
    if 2 * column.count(is_date & column.filled) > total:
        return WarningKind.DATE
    if _named_identifier(column.name, len(counts), total):
        return WarningKind.IDENTIFIER
    words = sum(count * len(key.split()) for key, count in counts.items()) / total
    if words > 10 or (len(counts) > 2 and _TEXT_NAME.fullmatch(_words(column.name))):
        return WarningKind.FREE_TEXT
    leading = common if len(counts) <= MOST_LEVELS else common[:20]
    is_spread = len(counts) > 20 and 10 * max(counts.values()) < total
    are_codes = is_spread and all(re.search(r"\d{3}", key) and " " not in key for key in counts)
    if 2 * sum(counts[key] for key in leading) >= total and not are_codes:
        return None
    if _are_measurements(column, counts):
        return WarningKind.NOT_A_NUMBER
    if words >= 3:
        return WarningKind.FREE_TEXT
    is_personal = 3 * len(counts) > total or 2 * len(column.private_keys) > len(counts)
    return WarningKind.IDENTIFIER if are_codes or is_personal else WarningKind.MANY_LEVELS


def left_out_notice(column: Column, kind: WarningKind, *, has_group: bool) -> Notice:
    advice, suggests_group = _ADVICE.get(kind, ""), False
    if kind == WarningKind.IDENTIFIER and not has_group:
        advice = grouping_advice(column)
        suggests_group = bool(advice)
    elif kind == WarningKind.CONSTANT and column.blank.any():
        advice = 'If its empty cells mean "no", fill them in.'
    verb = "seems to be" if kind == WarningKind.IDENTIFIER else "holds"
    finding = f"{quoted(column.name)} {verb} {REASONS[kind]}, and is left out."
    return Notice(column.name, kind, finding, advice, suggests_group)


def grouping_advice(column: Column) -> str:
    """Empty unless the identifier repeats."""
    _, counts = column.labels()
    if not (repeats := counts.total() - len(counts)):
        return ""
    return (
        f"It repeats in {repeats:,} of the rows. If it names patients, give --group "
        f"{quoted(column.name)}, so that a patient's rows are not treated as independent."
    )


def _words(name: str) -> str:
    parted = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return tidy(re.sub(r"[\W_]", " ", parted)).lower()


def _named_identifier(name: str, distinct: int, rows: int) -> bool:
    if _PERSON_NAME.fullmatch(_words(name)):
        return distinct > 5
    # With few values, a name such as site_id is a category's.
    return bool(_ID_NAME.fullmatch(_words(name))) and (distinct > 20 or 4 * distinct > rows)


def _are_measurements(column: Column, keys: Iterable[str]) -> bool:
    """Such as "70 kg" beside "154 lb", or "120/80"."""
    with_unit = column.count(column.filled & (column.units != ""))
    return 2 * with_unit > column.count(column.filled) or all(map(_RATIO.fullmatch, keys))


def _is_date(value: object) -> bool:
    return isinstance(value, _TIMES) or bool(_DATE.fullmatch(tidy(value).lower()))


def _are_serial(values: NDArray[np.float64], distinct: NDArray[np.float64]) -> bool:
    span = distinct[-1] - distinct[0] + 1
    gaps = span - len(distinct)
    # Measurements spread thinly over a range leave gaps in it, and serial numbers do not.
    if 4 * gaps + 7 < span * math.exp(-len(values) / span):
        return True
    # With several visits each, patients fill the range anyway, but are met in order. So are
    # sorted ages, which are fewer.
    is_dense = 50 * gaps <= span and len(distinct) >= max(120, len(values) / 20)
    return is_dense and np.array_equal(pd.unique(values), distinct)


def _are_long(values: NDArray[np.float64], distinct: NDArray[np.float64]) -> bool:
    """Record numbers have one length, and unlike cells per litre they are not rounded."""
    lengths = {len(f"{end:.0f}") for end in distinct[[0, -1]]}
    is_rounded = 2 * np.count_nonzero(distinct % 10) < len(distinct)
    is_varied = len(distinct) > min(20, len(values) / 2)
    return distinct[0] >= 1e7 and len(lengths) == 1 and is_varied and not is_rounded


def _are_packed_dates(values: NDArray[np.float64]) -> bool:
    """Such as 20240131. The values are sorted."""
    if values[0] < 19e6 or values[-1] > 21e6:
        return False
    dates = pd.to_datetime(values.astype(np.int64).astype(str), format="%Y%m%d", errors="coerce")
    return bool(dates.notna().all())
