import pandas as pd
import pytest

from rocbook import show_table


@pytest.fixture
def shown(monkeypatch):
    bundle = {}
    monkeypatch.setattr("IPython.display.display", lambda data, raw: bundle.update(data))
    return bundle


def test_nothing_is_cut_short(shown):
    frame = pd.DataFrame([range(50 * row, 50 * row + 50) for row in range(80)])
    frame["note"] = "word " * 40 + "end"
    show_table(frame)
    for text in shown["text/plain"], shown["text/html"]:
        assert "..." not in text
        assert "2025" in text
        assert text.count("word end") == 80


def test_formats(shown):
    frame = pd.DataFrame({"n": [3, 4], "share": [0.256, None], "gap": [-1e-9, -0.5]})
    show_table(frame, {"share": ".0%"}, index=False)
    assert shown["text/plain"].split()[3:] == ["3", "26%", "0.000", "4", "–", "-0.500"]


def test_text_is_escaped_and_set_left(shown):
    show_table(pd.DataFrame({"time": ["<1 s"]}))
    assert '<td style="text-align: left">&lt;1 s</td>' in shown["text/html"]


def test_a_format_for_a_missing_column_is_refused():
    with pytest.raises(ValueError, match="acu"):
        show_table(pd.DataFrame({"auc": [0.5]}), {"acu": ".1f"})
