import pandas as pd
import pytest

from rocbook.replication.printed import printed
from roclib import datasets


def test_sizes_against_sebag_table3():
    paper = printed("sebag_table3")
    assert paper.index.tolist() == datasets.names()[:8]
    for row in paper.itertuples():
        X = datasets.load(row.Index).X
        assert row.train + row.test == len(X)
        # Five of the printed widths are one too many, perhaps for a bias or the class.
        extra = row.Index not in ("satimage", "vehicle", "votes")
        assert row.linear_attributes == pd.get_dummies(X).shape[1] + extra


def test_sizes_against_castro_table2():
    paper = printed("castro_table2")
    assert paper.index.tolist() == ["diabetes", *datasets.names()[8:14]]
    for row in paper.iloc[1:].itertuples():
        data = datasets.load(row.Index, keep_leaks=True)
        assert data.X.shape[1] == row.attributes
        assert (data.y.sum(), (~data.y).sum()) == (row.positives, row.negatives)
        assert data.y.mean() == pytest.approx(row.ratio, abs=0.005)


def test_castros_tables_line_up():
    order = printed("castro_table2").index.tolist()
    assert printed("castro_table3").index.tolist() == order
    cells = printed("castro_table4").index.tolist()
    assert cells == [(name, kind) for name in order for kind in ("standard", "svm", "balanced")]


def test_printed_times_stay_text():
    votes = printed("sebag_table3").loc["votes"]
    assert (votes["roger_seconds"], votes["svm_seconds"]) == ("7", ">1000")


def test_a_wrong_name_lists_the_right_ones():
    with pytest.raises(ValueError, match=r"'xyz'.*sebag_table3"):
        printed("xyz")
