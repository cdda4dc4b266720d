"""What a study shows, on a table whose names would upset HTML, matplotlib and a terminal."""

import base64
import json
import re
import warnings
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib
import numpy as np
import pandas as pd
import pytest
from bs4 import BeautifulSoup

from roclib.study import load_model, run_study
from roclib.study._messages import Notice, WarningKind, percent, printable, shorten
from roclib.study.evaluate._findings import Estimate
from roclib.study.report import _figures, _html, _summary

MARKUP, DOLLARS, HANZI, LONG = "<script>alert(1)</script>", r"cost $\x{ $", "血圧", "W" * 300
LEVELS = ["<b>bold</b>", "_hidden", "{{ 7 * 7 }} $a$"]
TARGET = '"><img src=x>\x1b[31m'


@pytest.fixture(scope="module")
def table():
    rng, n = np.random.default_rng(0), 180
    event = np.arange(n) // 2 % 3 == 0
    return pd.DataFrame(
        {
            "patient": [f"ZQ-{row // 2:05}" for row in range(n)],
            "remark": [f"Seen by Dr Confidential on ward {row}" for row in range(n)],
            MARKUP: rng.normal(100, 10, n) + 12 * event,
            DOLLARS: rng.choice(LEVELS, n),
            HANZI: np.where(rng.random(n) < 0.1, np.nan, rng.normal(size=n) - event),
            LONG: rng.normal(size=n),
            TARGET: np.where(event, "<i>ill", "well"),
        }
    )


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("private-folder")


@pytest.fixture(scope="module")
def result(table, folder):
    table.to_csv(folder / "report.csv", index=False)
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        return run_study(
            folder / "report.csv",
            target=TARGET,
            positive="<i>ill",
            group="patient",
            impact=[MARKUP, DOLLARS, HANZI, LONG],
            sensitivity=0.8,
            out=folder,
        )


@pytest.fixture(scope="module")
def page(result, folder):
    return soup((folder / "report.html").read_text(encoding="utf-8"))


@pytest.fixture
def variant(result, monkeypatch):
    """The report's text, had the study found something else."""
    for figure in "roc_curves", "calibration", "impact", "weight_profiles":
        monkeypatch.setattr(_figures, figure, lambda *_: "")
    return lambda **changes: soup(
        _html.page(result._cohort, replace(result._evaluation, **changes), "")
    )


def soup(html):
    return BeautifulSoup(html, "html.parser")


def section(page, name):
    return " ".join(page.find(id=name).parent.get_text(" ").split())


def labels(address):
    svg = ElementTree.fromstring(base64.b64decode(address.split(",")[1]))
    return [element.text for element in svg.iter("{http://www.w3.org/2000/svg}text")]


def number(text):
    return float(text.replace("−", "-"))


def test_the_sections_come_in_order(page):
    order = "summary data warnings curves aucs threshold calibration impact weights formula method"
    assert [heading["id"] for heading in page("h2")] == order.split()
    assert "research use only" in page.header.text
    assert "include the variation from refitting" in section(page, "aucs")
    assert re.search(r"Seed 0\. Versions: roclib \d", section(page, "method"))


def test_the_report_and_the_json_give_the_same_figures(page, result):
    models = result.to_dict()["models"]
    for model in models.values():
        low, high = model["auc_interval"]
        assert f"{model['auc']:.3f} {low:.3f} to {high:.3f}" in section(page, "aucs")
    saved, safe = (
        models["roger"][key]["achieved"] for key in ("threshold", "guaranteed_threshold")
    )
    text = section(page, "threshold")
    assert "About half of new samples will fall short" in text
    assert "Saved threshold Guaranteed threshold" in text
    assert f"missed {saved['false_negatives']} of 60 {safe['false_negatives']} of 60" in text
    assert f"rows with the event {percent(saved['ppv'])} (" in text


def test_the_printed_formula_gives_the_models_scores_and_risks(page, result, table):
    start, *terms = page.select("table.formula tbody tr")
    score = np.full(len(table), number(start.td.text))
    columns = {shorten(name, 200): name for name in table}
    for term in terms:
        values, (weight, how) = table[columns[term.th.text]], term("td")
        if fill := re.search(r"if missing, (.*)\)", how.text):
            values = values.fillna(number(fill[1]))
        else:
            values = values == how.bdi.text if how.bdi else values.isna()
        score += number(weight.text) * values.to_numpy()
    equation = re.search(r"= (\S+) × score (.) (\S+)", page.select_one(".equation").text)
    z = number(equation[1]) * score + number(equation[2] + equation[3])
    scored = result.model.score(table)
    np.testing.assert_allclose(score, scored.score, atol=1e-3)
    np.testing.assert_allclose(1 / (1 + np.exp(-z)), scored.risk, atol=1e-3)


def test_names_stay_text_in_the_page_and_in_its_figures(page):
    assert not page.select("script, b, link, img:not([src^='data:'])")
    for name in MARKUP, DOLLARS, HANZI, *LEVELS:
        assert name in section(page, "formula")
    drawn = {label for image in page("img") for label in labels(image["src"])}
    assert {MARKUP, HANZI, *LEVELS} <= drawn
    assert any(label.startswith("cost $") for label in drawn)
    assert "\x1b" not in str(page)


def test_no_output_holds_an_identifier_or_a_path(page, folder):
    drawn = [label for image in page("img") for label in labels(image["src"])]
    files = [(folder / name).read_text("utf-8") for name in ("results.json", "model.json")]
    for secret in "ZQ-", "Confidential", "private-folder":
        assert secret not in " ".join([str(page), *drawn, *files])


@pytest.mark.parametrize(
    ("gap", "sentence"),
    [
        ((0.01, -0.01, 0.03), "no clear difference from logistic regression"),
        ((0.02, 0.01, 0.03), "ROGER ranks better than logistic regression, by 0.020 in AUC."),
        ((0.02, 0.001, 0.04), "by 0.020 in AUC, but that is only just clear"),
        ((-0.02, -0.03, -0.01), "ROGER ranks worse than logistic regression, by 0.020"),
    ],
)
def test_the_summary_says_how_logistic_regression_compares(result, variant, gap, sentence):
    differences = [replace(d, auc=Estimate(*gap)) for d in result._evaluation.differences]
    summary = section(variant(differences=differences), "summary")
    assert sentence in summary
    assert ("no clear difference" in summary) == (gap[1] < 0 < gap[2])


def test_a_leak_heads_the_summary_and_the_warnings(page, variant):
    leaky = variant(
        notices=(
            Notice(None, WarningKind.MIXED, "Give --x <b>"),
            Notice("icu", WarningKind.LEAK, "Grave."),
        )
    )
    assert section(leaky, "summary").startswith("Summary Suspected leak: 'icu'")
    assert section(leaky, "warnings").startswith("Warnings leak Grave.")
    assert "Give --x <b>" in section(leaky, "warnings")
    assert "leak" not in section(page, "summary")


def test_a_useless_model_and_a_missing_guarantee_are_called_so(page, result, variant):
    models = result._evaluation.models
    poor = replace(models["roger"], auc=Estimate(0.55, 0.45, 0.65), guaranteed=None)
    other = variant(models=models | {"roger": poor}, no_guarantee="Too few.", impacts=())
    assert "not clearly better than chance" in section(other, "summary")
    assert "not clearly better than chance" not in section(page, "summary")
    assert "Too few." in section(other, "threshold")
    assert "Guaranteed threshold" not in section(other, "threshold")


def test_the_network_does_not_pass_off_rogers_formula_as_its_own(variant):
    assert "This is ROGER's" in section(variant(chosen="mlp"), "formula")


def test_hundreds_of_weights_make_a_small_figure_whatever_the_users_style(rng):
    names = [f"{'血圧' * 40}{i}" for i in range(500)]
    weights = pd.DataFrame(rng.normal(size=(5, 500)), columns=names)
    with matplotlib.rc_context({"text.usetex": True, "font.size": 40}), warnings.catch_warnings():
        warnings.simplefilter("error")
        drawn = labels(_figures.weight_profiles(weights))
        assert matplotlib.rcParams["font.size"] == 40
    assert sum("…" in label for label in drawn) == _figures.MOST_WEIGHTS


def test_a_notebook_gets_the_report_but_none_of_its_style(result, page):
    shown = soup(result._repr_html_())
    assert not shown.select("style, link, script, b, html, body")
    assert _summary.comparison(result._evaluation) in shown.text
    framed = soup(shown.iframe["srcdoc"])
    assert section(framed, "formula") == section(page, "formula")
    assert [image["src"] for image in framed("img")] == [image["src"] for image in page("img")]


def test_the_text_is_short_and_has_two_decimals(result):
    lines = repr(result).split("\n")
    assert len(lines) <= 10
    assert all(line.isprintable() for line in lines)
    assert f"{result.aucs.auc['roger']:.2f}" in lines[2]
    assert not re.search(r"\.\d{3}", "".join(lines[:5]))


def test_results_json_is_strict_and_is_what_the_result_holds(result, folder, table):
    stored = json.loads((folder / "results.json").read_bytes(), parse_constant=pytest.fail)
    assert stored == result.to_dict()
    assert (stored["rows_used"], stored["positives"]) == (180, 60)
    kinds = [stored["columns"][name]["kind"] for name in ("remark", MARKUP, DOLLARS)]
    assert kinds == ["excluded", "numeric", "categorical"]
    assert "remark" in list(result.warnings["column"])
    assert all(set(warning) == {"column", "kind", "message"} for warning in stored["warnings"])
    for name, model in stored["models"].items():
        assert model["auc"] == pytest.approx(np.mean(model["fold_aucs"]))
        assert list(result.aucs.loc[name]) == [model["auc"], *model["auc_interval"]]
    pd.testing.assert_frame_equal(
        load_model(folder / "model.json").score(table), result.model.score(table)
    )


def test_saving_again_gives_the_same_bytes(result, folder, tmp_path):
    result.save(tmp_path / "again")
    for name in "report.html", "results.json", "model.json":
        assert (tmp_path / "again" / name).read_bytes() == (folder / name).read_bytes()


def test_saving_later_still_spares_the_table(result, folder, variant, tmp_path):
    (tmp_path / "model.json").hardlink_to(folder / "report.csv")
    with pytest.raises(ValueError, match="is an input"):
        result.save(tmp_path)


def test_only_what_could_be_obeyed_is_escaped():
    assert printable("a\n\x1b\u202e\udc80") == r"a\n\x1b\u202e\udc80"
    assert printable("é\u00a0血\u200c") == "é\u00a0血\u200c"


def test_rounding_never_says_all_or_none_of_what_is_neither():
    shares = [0, 0.0001, 0.004, 0.456, 0.996, 0.9999, 1]
    assert list(map(percent, shares)) == ["0%", "<0.1%", "0.4%", "46%", "99.6%", ">99.9%", "100%"]
