"""The table of all comparisons in the chapter on outliers."""

from rocbook.figures import where_roc_wins
from rocbook.replication.verdicts import Difference


def test_a_cell_has_the_mean_the_half_width_and_the_result(monkeypatch):
    shown = []
    monkeypatch.setattr(where_roc_wins, "show_table", shown.append)
    gaps = {"a": Difference(-0.02, -0.03, -0.01), "b": Difference(-0.0001, -0.0021, 0.0019)}
    where_roc_wins.result_table({"Clean": gaps})
    assert list(shown[0]["Clean"]) == ["−0.020 ± 0.010 worse", "+0.000 ± 0.002 equivalent"]
