from decimal import Decimal
from math import inf, nan

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from roclib.study.columns._column import Column
from roclib.study.columns._rules import find_mark, numeric_rule, read_own_numbers
from roclib.study.read._cells import parse_number, parse_numbers


@pytest.mark.parametrize(
    ("cell", "point", "comma"),
    [
        ("12", 12, 12),
        (" −1.5 ", -1.5, nan),
        ("1,5", nan, 1.5),
        ("1,234", 1234, 1.234),
        ("0,234", nan, 0.234),
        ("1,234.5", 1234.5, nan),
        ("1.234.567", nan, 1234567),
        ("1\u202f234,5", nan, 1234.5),
        ("1'234.5", 1234.5, nan),
        ("1,23,456", 123456, nan),
        ("1,5E-03", nan, 0.0015),
        ("(2.5)", -2.5, nan),
        ("2.5-", -2.5, nan),
        ("<0.5", 0.5, nan),
        ("-$3.50", -3.5, nan),
        ("1.1%", 0.011, nan),
        (Decimal("1.234"), 1.234, 1.234),
        (10**400, inf, inf),
        *(
            (text, nan, nan)
            for text in ["3a", "1,2,3", "1_000", "5-10", "1.2.2024", "120/80", "1 2"]
        ),
    ],
)
def test_a_cell_has_a_reading_for_each_decimal_mark(cell, point, comma):
    np.testing.assert_equal(parse_number(cell)[:2], (point, comma))


@given(st.lists(st.from_regex(r"-?[0-9]{1,5}([.,][0-9]{1,4})?", fullmatch=True), min_size=1))
def test_the_short_cut_agrees_with_the_long_way(cells):
    point, comma, _ = parse_numbers(cells)
    np.testing.assert_equal(np.c_[point, comma], [parse_number(cell)[:2] for cell in cells])


def read(cells, beside=(), decimal=None, expects_point=False):
    columns = [Column("x", pd.Series(c, dtype=object)) for c in (cells, beside) if c]
    mark = find_mark(columns, decimal, expects_point)
    values, notices = read_own_numbers(columns[0], numeric_rule(columns[0]), mark)
    return values.tolist(), [notice.kind for notice in notices]


@pytest.mark.parametrize(
    ("cells", "context", "values", "notices"),
    [
        (["1,234", "2,5"], {}, [1.234, 2.5], []),
        (["1,234", "2.5"], {"beside": ["7,5"]}, [1234, 2.5], []),
        (["1,234", "2"], {"beside": ["7,5"]}, [1.234, 2], []),
        (["1.234", "2"], {"beside": ["7,5"]}, [1234, 2], ["thousands"]),
        (["1,234", "2"], {"decimal": ","}, [1.234, 2], []),
        (["1,234", "2"], {"decimal": "."}, [1234, 2], []),
        (["1.234", "2"], {"expects_point": True}, [1.234, 2], []),
        ([1.234, 2], {"decimal": ","}, [1.234, 2], []),
        (["1.5", "2,5"], {}, [1.5, 2.5], ["decimal"]),
        (["70 kg", "81kg", "65"], {}, [70, 81, 65], ["unit"]),
        (["3500g", "2900g"], {}, [3500, 2900], ["unit"]),
        (["2 days", "1 day", "9 days"], {}, [2, 1, 9], ["unit"]),
        (["90+", *"56789"], {}, [90, 5, 6, 7, 8, 9], ["bound"]),
        (["12%", "50 %"], {}, [0.12, 0.5], ["unit"]),
    ],
)
def test_the_mark_comes_from_the_option_the_column_or_the_table(cells, context, values, notices):
    assert read(cells, **context) == (values, notices)


@pytest.mark.parametrize(
    ("cells", "context", "cause"),
    [
        (["1,234", "2"], {"expects_point": True}, "'1,234' .* --decimal"),
        (["1.234", "2"], {}, "'1.234' .* --decimal"),
        (["1,234", "2.5", "3,5"], {}, "in one way"),
        (["2.5", "1.234"], {"decimal": ","}, "'2.5' .* forbids"),
        (["6.5%", "7.5"], {}, "'7.5' .* % sign"),
    ],
)
def test_a_doubtful_number_is_never_guessed(cells, context, cause):
    with pytest.raises(ValueError, match=cause):
        read(cells, **context)


@pytest.mark.parametrize(
    "cells",
    [
        ["1", "2", "3a", "3b"],
        ["0", "1", ">1"],
        ["0", "1+", "2+", "3+"],
        ["<40", "40-60", ">60"],
        ["1st", "2nd", "3rd"],
        [True, False],
    ],
)
def test_grades_and_bands_are_not_numbers(cells):
    assert numeric_rule(Column("x", pd.Series(cells * 10))) is None


def test_a_dash_beside_a_dipsticks_grades_is_a_result():
    assert Column("x", pd.Series(["-", "1+", "2+"])).filled.all()
