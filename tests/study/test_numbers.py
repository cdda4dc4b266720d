from decimal import Decimal
from math import nan

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.study.cohorts import column_rule, kinds, read_new_rows, study, values_used


def reading(cell, decimal):
    """The number that scoring reads under this decimal mark, or NaN if it reads none."""
    unit = "".join(sign for sign in "$%" if sign in str(cell))
    table = pd.DataFrame({"x": [cell]}, dtype=object)
    try:
        [[value]] = read_new_rows(table, [column_rule("x", unit=unit)], decimal=decimal)
    except ValueError as error:
        if "forbids" not in str(error):
            raise
        return nan
    return nan if value is None else value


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
        (10**400, nan, nan),
        *(
            (text, nan, nan)
            for text in ["3a", "1,2,3", "1_000", "5-10", "1.2.2024", "120/80", "1 2"]
        ),
    ],
)
def test_a_cell_has_a_reading_for_each_decimal_mark(cell, point, comma):
    np.testing.assert_equal((reading(cell, "."), reading(cell, ",")), (point, comma))


@given(st.from_regex(r"-?[0-9]{1,5}([.,][0-9]{1,4})?", fullmatch=True), st.sampled_from(".,"))
def test_the_short_cut_agrees_with_the_long_way(cell, decimal):
    # Only a plain number takes the short cut, and a space makes it no longer plain.
    np.testing.assert_equal(reading(cell, decimal), reading(f" {cell}", decimal))


def repeated(cells):
    return [cell for cell in cells for _ in range(120 // len(cells))]


@pytest.fixture
def read(clinic, text_file):
    def read(cells, beside=("7",), decimal=None, expects_point=False):
        """The values and notices of a column. A point is expected, except between semicolons."""
        table = clinic[["sex", "outcome"]].assign(x=repeated(cells), beside=repeated(beside))
        if not expects_point and isinstance(cells[0], str):
            table = text_file(table.to_csv(index=False, sep=";"))
        result = study(table, decimal=decimal, keep=["x", "outcome"])
        # So few distinct values can also look like codes, which test_audit.py covers.
        values = values_used(result)["x"][:: 120 // len(cells)]
        return values.tolist(), list(kinds(result, "x") - {"missing_code"})

    return read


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
def test_the_mark_comes_from_the_option_the_column_or_the_table(
    read, cells, context, values, notices
):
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
def test_a_doubtful_number_is_never_guessed(read, cells, context, cause):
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
def test_grades_and_bands_are_not_numbers(clinic, cells):
    assert (
        study(clinic.assign(x=repeated(cells))).to_dict()["columns"]["x"]["kind"] == "categorical"
    )


def test_a_dash_beside_a_dipsticks_grades_is_a_result(clinic):
    found = study(clinic.assign(x=repeated(["-", "1+", "2+"]))).to_dict()["columns"]["x"]
    assert (found["kind"], found["missing"]) == ("categorical", 0)
