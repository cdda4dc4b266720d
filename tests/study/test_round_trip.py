"""Whatever the table, and however it is saved, the same values are read back."""

import csv
import io
import re

import numpy as np
import pandas as pd
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from tests.study.cohorts import score_quietly, study, values_used


def unguarded(text):
    """The text without runs of spaces or apostrophes before a formula, which reading removes."""
    return " ".join(re.sub(r"""'+(?=[ "']*=)""", "", text).split())


N_ROWS = 24
TEXT = st.text("abcéñß€ ,;|\"'=<$", max_size=6).map(lambda text: unguarded(f"x{text}z"))
NUMBER = st.integers(-(10**9), 10**9).map(lambda thousandths: thousandths / 1000)


@st.composite
def tables(draw):
    rng = np.random.default_rng(draw(st.integers(0, 1000)))
    # These halves show the decimal mark, without which 1,234 is rightly refused.
    columns = {"dose": np.arange(N_ROWS) + 0.5}
    for name in draw(st.lists(TEXT, min_size=1, max_size=4, unique=True)):
        values = st.lists(
            draw(st.sampled_from([TEXT, NUMBER])), min_size=2, max_size=4, unique=True
        )
        columns[name] = rng.permutation(np.resize(np.array([*draw(values), None]), N_ROWS))
    table = pd.DataFrame(columns | {"outcome": ["Event", "No event"] * (N_ROWS // 2)}, dtype=object)
    return table[draw(st.permutations(list(table)))]


def as_text(rows, separator, decimal, thousands, quoting):
    def cell(value):
        if not isinstance(value, float):
            return value
        return f"{value:,}".translate({ord(","): thousands, ord("."): decimal})

    text = io.StringIO()
    csv.writer(text, delimiter=separator, quoting=quoting).writerows(map(cell, r) for r in rows)
    return text.getvalue()


@settings(max_examples=80, suppress_health_check=list(HealthCheck))
@given(
    table=tables(),
    separator=st.sampled_from([",", ";", "\t", "xlsx"]),
    marks=st.sampled_from([(".", ""), (".", ","), (",", ""), (",", "."), (",", "\u00a0")]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
    title=st.sampled_from([[], [["Ward 3; spring, 2024"], []]]),
    margin=st.sampled_from([[], [None]]),
)
def test_a_table_survives_every_format(
    text_file, workbook, table, separator, marks, quoting, encoding, title, margin
):
    rows = title + [margin + row for row in [list(table), *table.to_numpy().tolist()]]
    if separator == "xlsx":
        path = workbook(data=rows)
    else:
        path = text_file(as_text(rows, separator, *marks, quoting), encoding)
    result = study(path, keep=list(table))
    assert result.predictions["outcome"].tolist() == (table["outcome"] == "Event").tolist()
    X, expected = values_used(result), table.drop(columns="outcome")
    assert X.astype(object).where(X.notna(), None).to_dict("list") == expected.to_dict("list")
    scores = [score_quietly(result.model, t)["score"].tolist() for t in (path, expected)]
    assert scores[0] == scores[1]
