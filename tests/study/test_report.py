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
from sklearn.metrics import roc_auc_score

from roclib import load_model, run_study
from roclib.study._messages import percent, printable
from roclib.study.evaluate._findings import Estimate, verdict
from tests.study.running import skip_figures

MARKUP, DOLLARS, HANZI, LONG = "<script>alert(1)</script>", r"cost $\x{ $", "血圧", "W" * 300
LEVELS = ["<b>bold</b>", "_hidden", "{{ 7 * 7 }} $a$"]
TARGET = '"><img src=x>\x1b[31m'
OPTIONS = {"target": "outcome", "positive": "Event", "models": "logistic"}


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
            "=old": rng.normal(size=n) + event,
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
            compare="=old",
            subgroup=DOLLARS,
            sensitivity=0.8,
            model="roger",
            out=folder,
        )


@pytest.fixture(scope="module")
def page(result, folder):
    return soup((folder / "report.html").read_text(encoding="utf-8"))


@pytest.fixture
def report_of(monkeypatch, tmp_path):
    """A function that gives a result's report, without figures."""
    skip_figures(monkeypatch)

    def report_of(result):
        result.save(tmp_path)
        return soup((tmp_path / "report.html").read_text("utf-8"))

    return report_of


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
    order = "summary warnings data curves calibration decisions threshold subgroups impact weights "
    order += "formula method"
    assert [heading["id"] for heading in page("h2")] == order.split()
    assert "research use only" in page.header.text
    assert "include the variation from refitting" in section(page, "curves")
    assert re.search(r"seed was 0\. The analysis used roclib \d", section(page, "method"))


def test_the_report_and_the_json_give_the_same_figures(page, result):
    models = result.to_dict()["models"]
    for model in models.values():
        low, high = model["auc_interval"]
        assert f"{model['auc']:.3f} ({low:.3f} to {high:.3f})" in section(page, "curves")
    saved, safe = (
        models["roger"][key]["achieved"] for key in ("threshold", "guaranteed_threshold")
    )
    text = section(page, "threshold")
    assert "may miss its target in up to half of new cohorts" in text
    assert "Saved threshold Guaranteed threshold" in text
    assert f"False negatives {saved['false_negatives']} {safe['false_negatives']} " in text
    assert f"Positive predictive value (95% CI) {percent(saved['ppv'])} (" in text


def test_the_printed_formula_gives_the_models_scores_and_risks(page, result, table):
    start, *terms = page.select("#table-formula tbody tr")
    score = np.full(len(table), number(start.td.text))
    for term in terms:
        name, (weight, if_missing) = term.th.text, term("td")
        column = next(c for c in table if name.startswith(c[:50]))
        if name.endswith(", per unit"):
            values = table[column].fillna(number(if_missing.text.removeprefix("Use ")))
        elif name.endswith("(missing)"):
            values = table[column].isna()
        else:
            values = table[column] == name.removeprefix(f"{column} = ")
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


def test_categories_with_similar_names_each_have_an_impact_curve(clinic):
    wards = ["a", "_a", f"{LONG}1{LONG}", f"{LONG}2{LONG}"]
    study = run_study(clinic.assign(_ward=wards * 30), impact="_ward", **OPTIONS)
    report = soup(soup(study._repr_html_()).iframe["srcdoc"])
    drawn = labels(report.find(id="impact").parent.img["src"])
    assert {"_ward", "a", "_a"} <= set(drawn)
    assert sum("…" in label for label in drawn) == 2


def test_no_output_holds_an_identifier_or_a_path(page, folder):
    drawn = [label for image in page("img") for label in labels(image["src"])]
    paths = [*folder.glob("*.json"), *folder.glob("tables/*"), folder / "methods.txt"]
    files = [path.read_text("utf-8") for path in paths]
    for secret in "ZQ-", "Confidential", "private-folder":
        assert secret not in " ".join([str(page), *drawn, *files])


@pytest.mark.parametrize(
    ("gap", "sentence"),
    [
        ((0.0, -0.005, 0.005), "logistic regression is equivalent to that of ROGER and the"),
        ((0.005, 0.001, 0.009), "logistic regression is equivalent to that of ROGER and the"),
        ((0.01, -0.01, 0.03), "with logistic regression is inconclusive for ROGER and the"),
        ((0.02, 0.01, 0.03), "ROGER has a higher AUC than logistic regression, by 0.020."),
        ((-0.02, -0.03, -0.01), "ROGER has a lower AUC than logistic regression, by 0.020"),
        ((-0.02, -0.03, -0.01), "outperforms the saved model, run the study again with --model"),
    ],
)
def test_the_summary_says_how_logistic_regression_compares(result, report_of, gap, sentence):
    # No table gives a chosen interval, so it is put into the findings.
    found, planted = result._found, {"auc": Estimate(*gap), "verdict": verdict(Estimate(*gap))}
    differences = [difference | planted for difference in found.results["differences"]]
    found = replace(found, results=found.results | {"differences": differences})
    summary = section(report_of(replace(result, _found=found)), "summary")
    assert sentence in summary
    assert ("logistic regression is inconclusive" in summary) == (gap[1] < 0 < gap[0])
    assert ("--model" in summary) == (gap[2] < 0)


def test_a_leak_heads_the_summary_and_the_warnings(page, report_of, clinic, rng):
    icu = rng.normal(size=120) + 2.7 * (clinic["outcome"] == "Event")
    sparse = clinic["age"].where(clinic.index < 40)
    leaky = report_of(run_study(clinic.assign(**{"<b>": sparse}, icu=icu), **OPTIONS))
    assert section(leaky, "summary").startswith("Summary Suspected leak: 'icu'")
    assert section(leaky, "warnings").startswith("Warnings leak 'icu'")
    assert "'<b>'" in section(leaky, "warnings")
    assert "--exclude" in section(leaky, "warnings")
    assert "leak" not in section(page, "summary")


def test_a_useless_model_and_a_missing_guarantee_are_called_so(page, report_of, clinic):
    other = report_of(run_study(clinic, sensitivity=0.99, **OPTIONS))
    assert "not show that the model is better than chance" in section(other, "summary")
    assert "better than chance" not in section(page, "summary")
    assert "No threshold can guarantee a sensitivity of 0.99" in section(other, "threshold")
    assert "Guaranteed threshold" not in section(other, "threshold")


def test_the_network_does_not_pass_off_rogers_formula_as_its_own(report_of, clinic):
    page = report_of(run_study(clinic, model="mlp", **OPTIONS | {"models": "roger"}))
    for name in "formula", "weights":
        assert "ROGER, which is not the saved model" in section(page, name)
    assert "model.json" not in section(page, "formula")
    assert "tables/formula-of-unsaved-roger.csv" in section(page, "formula")


def test_hundreds_of_weights_make_a_small_figure_whatever_the_users_style(clinic, rng):
    names = [f"{'血圧' * 40}{i}" for i in range(200)]
    wide = pd.DataFrame(rng.normal(size=(120, 200)), columns=names).join(clinic["outcome"])
    study = run_study(wide, impact=names[0], **OPTIONS)
    with matplotlib.rc_context({"text.usetex": True, "font.size": 40}), warnings.catch_warnings():
        warnings.simplefilter("error")
        report = soup(soup(study._repr_html_()).iframe["srcdoc"])
        assert matplotlib.rcParams["font.size"] == 40
    drawn = labels(report.find(id="weights").parent.img["src"])
    assert sum("…" in label for label in drawn) == 25


def test_a_notebook_gets_the_report_but_none_of_its_style(result, page):
    shown = soup(result._repr_html_())
    assert not shown.select("style, link, script, b, html, body")
    (comparison,) = (
        text
        for text in page.find(id="summary").parent.stripped_strings
        if "logistic regression" in text
    )
    assert comparison in shown.text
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


def test_each_table_and_figure_of_the_page_is_a_file(page, folder):
    shown = {table["id"].removeprefix("table-"): table for table in page("table")}
    assert set(shown) == {path.stem for path in folder.glob("tables/*.csv")}
    for name, table in shown.items():
        stored = pd.read_csv(folder / "tables" / f"{name}.csv", dtype=str, na_filter=False)
        assert list(stored) == [heading.text for heading in table.thead("th")]
        assert len(stored) == len(table.tbody("tr"))
        assert not stored.iloc[:, 0].str.startswith(("=", "+", "@")).any()
    embedded = {base64.b64decode(image["src"].split(",")[1]) for image in page("img")}
    assert embedded == {path.read_bytes() for path in folder.glob("figures/*.svg")}
    pictures = [path.read_bytes()[:4] for path in folder.glob("figures/*.png")]
    assert pictures == [b"\x89PNG"] * len(embedded)
    assert "<span" not in page.text


def test_a_stored_table_has_numbers_that_a_spreadsheet_can_read(folder, page):
    weights = pd.read_csv(folder / "tables" / "formula.csv")["Weight in the score"]
    expected = [number(row.td.text) for row in page.select("#table-formula tbody tr")]
    assert min(expected) < 0
    assert weights.tolist() == pytest.approx(expected, rel=1e-5)


def test_the_cohorts_table_describes_each_outcome(folder, table):
    stored = pd.read_csv(folder / "tables" / "cohort.csv", index_col=0)
    assert list(stored) == ["All (n = 180)", "Event (n = 60)", "No event (n = 120)", "Missing"]
    ill, numbers = table[table[TARGET] == "<i>ill"], stored.loc[f"{HANZI}, median (IQR)"]
    quartiles = [number(text) for text in re.findall(r"−?[\d.]+", numbers.iloc[1])]
    assert quartiles == pytest.approx(ill[HANZI].quantile([0.5, 0.25, 0.75]).tolist(), rel=1e-3)
    assert numbers["Missing"] == table[HANZI].isna().sum()
    count = (ill[DOLLARS] == "_hidden").sum()
    assert stored.loc[f"{DOLLARS} = _hidden, n (%)"].iloc[1] == f"{count} ({count / 60:.0%})"


def test_the_methods_name_each_step_and_the_settings_that_were_chosen(folder, result):
    text, models = (folder / "methods.txt").read_text("utf-8"), result.to_dict()["models"]
    for step in "ridge", "median", "most common category", "indicator", "Platt", "jackknife":
        assert step in text
    assert f"C was {models['logistic']['settings']['C']:g}." in text
    assert f"it was {models['mlp']['settings']['alpha']:g}." in text
    assert "resamples of groups" in text
    assert "that of =old in the rows that had the existing score, by the score intervals" in text


def test_held_out_predictions_give_the_aucs_and_are_written_only_when_asked(
    result, table, folder, monkeypatch, tmp_path
):
    skip_figures(monkeypatch)
    rows = result.predictions
    assert list(rows)[:5] == ["row", "fold", "outcome", "roger_score", "roger_risk"]
    assert rows["row"].tolist() == list(range(2, 182))
    assert rows["outcome"].tolist() == (table[TARGET] == "<i>ill").tolist()
    assert rows.groupby("group")["fold"].nunique().tolist() == [1] * 90
    for name, found in result.to_dict()["models"].items():
        folds = (roc_auc_score(f["outcome"], f[f"{name}_score"]) for _, f in rows.groupby("fold"))
        assert list(folds) == pytest.approx(found["fold_aucs"])
    assert not (folder / "predictions.csv").exists()
    result.save(tmp_path, predictions=True)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "predictions.csv"), rows)


def test_predictions_keep_the_index_of_a_dataframe(clinic):
    table = clinic.set_axis([f"P{i}" for i in range(120)])
    table.loc["P1", "outcome"] = None
    rows = (study := run_study(table, **OPTIONS)).predictions
    assert "(left out: 1 with no outcome)" in repr(study)
    assert (list(rows.index[:2]), list(rows["row"][:2])) == (["P0", "P2"], [1, 3])
    with pytest.raises(ValueError, match="needs a folder"):
        run_study(table, predictions=True, **OPTIONS)


def test_saving_again_gives_the_same_bytes(result, folder, tmp_path):
    result.save(tmp_path / "again")
    for name in json.loads((folder / "roclib-files.json").read_bytes())["sha256"]:
        assert (tmp_path / "again" / name).read_bytes() == (folder / name).read_bytes()


def test_saving_later_still_spares_the_table(result, folder, monkeypatch, tmp_path):
    skip_figures(monkeypatch)
    (tmp_path / "model.json").hardlink_to(folder / "report.csv")
    with pytest.raises(ValueError, match="is an input"):
        result.save(tmp_path)


def test_only_what_could_be_obeyed_is_escaped():
    assert printable("a\n\x1b\u202e\udc80") == r"a\n\x1b\u202e\udc80"
    assert printable("é\u00a0血\u200c") == "é\u00a0血\u200c"


def test_rounding_never_says_all_or_none_of_what_is_neither():
    shares = [0, 0.0001, 0.004, 0.456, 0.996, 0.9999, 1]
    assert list(map(percent, shares)) == ["0%", "<0.1%", "0.4%", "46%", "99.6%", ">99.9%", "100%"]
