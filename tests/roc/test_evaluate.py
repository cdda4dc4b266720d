"""`evaluate` against scikit-learn and SciPy, its figure and display, and `RocCurve.point_at`."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, logit
from scipy.stats import binomtest
from sklearn import metrics
from sklearn.linear_model import LogisticRegression

from roclib import auc_interval, calibration, compare_auc, evaluate, roc_curve

MEASURES = ["auc", "slope", "intercept", "observed_over_expected", "brier", "log_loss"]
RATES = ["sensitivity", "specificity", "ppv", "npv"]
ENDS = "", "_low", "_high"


@pytest.fixture
def models(rng):
    """Outcomes, and the risks of three models, of which the last has many ties."""
    x, noise = rng.normal(size=(2, 300))
    risks = {"true": expit(x - 1), "noisy": expit(x + noise), "coarse": expit(x.round() - 1)}
    return rng.random(300) < risks["true"], risks


def estimate(row, name):
    return [row[name + end] for end in ENDS]


@pytest.mark.parametrize("weighted", [False, True])
def test_the_measures_are_scikit_learns(models, rng, weighted):
    y, risks = models
    weight = rng.choice([0, 0.5, 1, 3], len(y)) if weighted else None
    table = evaluate(y, risks, threshold=0.3, sample_weight=weight).table
    for name, risk in risks.items():
        flags, options = risk >= 0.3, {"sample_weight": weight}
        line = LogisticRegression(C=1e12, tol=1e-10).fit(logit(risk)[:, None], y, **options)
        rate, row = np.average(y, weights=weight), table.loc[name]
        expected = {
            "auc": metrics.roc_auc_score(y, risk, **options),
            "slope": line.coef_.item(),
            "observed_over_expected": rate / np.average(risk, weights=weight),
            "brier": metrics.brier_score_loss(y, risk, **options),
            "log_loss": metrics.log_loss(y, risk, **options),
            "sensitivity": metrics.recall_score(y, flags, **options),
            "specificity": metrics.recall_score(~y, ~flags, **options),
            "ppv": metrics.precision_score(y, flags, **options),
            "npv": metrics.precision_score(~y, ~flags, **options),
        }
        assert row[list(expected)].to_dict() == pytest.approx(expected, rel=1e-5)
        shifted = expit(logit(risk) + row["intercept"])
        assert np.average(shifted, weights=weight) == pytest.approx(rate)
        for value, low, high in (estimate(row, measure) for measure in MEASURES + RATES):
            assert low < value < high


@pytest.mark.parametrize(("threshold", "names"), [(None, MEASURES), (0, MEASURES + RATES)])
def test_a_threshold_adds_the_rates(models, threshold, names):
    table = evaluate(*models, threshold=threshold).table
    assert list(table) == [name + end for name in names for end in ENDS]


def test_risks_may_be_an_array_a_dict_or_a_data_frame(models):
    y, risks = models
    table = evaluate(y, risks).table
    assert list(table.index) == list(risks)
    pd.testing.assert_frame_equal(evaluate(y, pd.DataFrame(risks)).table, table)
    pd.testing.assert_frame_equal(
        evaluate(y, pd.Series(risks["true"], name="true")).table, table[:1]
    )
    alone = evaluate(np.where(y, "ill", "well"), list(risks["true"]), pos_label="ill")
    pd.testing.assert_frame_equal(alone.table, table[:1].set_axis(["Model"]))
    assert alone.differences.empty


@pytest.mark.parametrize("groups", [None, np.arange(300) // 3])
def test_the_intervals_and_differences_are_those_of_the_single_functions(models, groups):
    y, risks = models
    result = evaluate(y, risks, groups=groups)
    row = result.table.loc["true"]
    area, fit = (f(y, risks["true"], groups=groups) for f in (auc_interval, calibration))
    assert estimate(row, "auc") == pytest.approx([area.auc, area.low, area.high])
    assert estimate(row, "slope") == pytest.approx([fit.slope, *fit.slope_interval])
    assert estimate(row, "intercept") == pytest.approx([fit.intercept, *fit.intercept_interval])
    pairs = result.differences.set_index(["first", "second"])
    assert list(pairs.index) == [("true", "noisy"), ("true", "coarse"), ("noisy", "coarse")]
    for (first, second), found in pairs.iterrows():
        gap = compare_auc(y, risks[first], risks[second], groups=groups)
        assert list(found) == pytest.approx([gap.difference, gap.low, gap.high, gap.z, gap.p_value])


def test_copies_of_a_row_in_one_group_do_not_narrow_the_intervals(models):
    y, risk = models[0], models[1]["true"]
    once = evaluate(y, risk, threshold=0.3).table.iloc[0]
    rows = np.repeat(np.arange(len(y)), 4)
    copied = evaluate(y[rows], risk[rows], threshold=0.3, groups=rows).table.iloc[0]
    for name in MEASURES + RATES:
        assert copied[name] == pytest.approx(once[name])
        width = np.ptp(estimate(once, name))
        assert np.ptp(estimate(copied, name)) == pytest.approx(width, rel=0.15), name


@pytest.mark.parametrize("risk", [[0.3] * 4, [0, 0, 1, 1], [1, 1, 0, 0], [0] * 4, [1] * 4])
def test_a_slope_that_cannot_be_estimated_leaves_the_other_results(pyplot, risk):
    y = [0, 0, 1, 1]
    result = evaluate(y, risk, threshold=0.5)
    row = result.table.iloc[0]
    assert np.isnan(estimate(row, "slope")).all()
    assert row["brier"] == pytest.approx(metrics.brier_score_loss(y, risk))
    assert "nan" not in repr(result)
    result.plot()


def test_the_figure_has_three_labelled_panels_with_every_model(pyplot, models):
    figure = evaluate(*models, threshold=0.3).plot()
    assert [ax.get_title() for ax in figure.axes] == ["ROC curve", "Calibration", "Decision curve"]
    for ax in figure.axes:
        assert all([ax.get_xlabel(), ax.get_ylabel()])
        legend = " ".join(text.get_text() for text in ax.get_legend().get_texts())
        assert all(name in legend for name in models[1])
    figure.canvas.draw()
    panel = figure.axes[1]
    assert len(panel.collections) == len(panel.patches) == 3  # the bands and the histograms
    zero = panel.transData.transform((0, 0))[1]
    assert all(strip.get_window_extent().y1 <= zero for strip in panel.patches)


def test_the_figure_takes_axes_and_line_options(pyplot, models):
    result, (figure, axes) = evaluate(models[0], models[1]["true"]), pyplot.subplots(3)
    assert result.plot(ax=axes, c="red", lw=4) is figure
    for ax in axes:
        assert ("red", 4) in [(line.get_color(), line.get_linewidth()) for line in ax.lines]
    for wrong in axes[0], axes[:2]:
        with pytest.raises(ValueError, match="three axes"):
            result.plot(ax=wrong)


def test_a_notebook_shows_both_tables_and_escapes_the_names(models):
    y, risks = models
    result = evaluate(y, {"<b>new</b>": risks["true"], "old": risks["noisy"]})
    cell = "{:.3f} ({:.3f} to {:.3f})".format(*estimate(result.table.loc["old"], "auc"))
    html = result._repr_html_()
    assert (html.count("<table"), html.count("<b>")) == (2, 0)
    assert "&lt;b&gt;new&lt;/b&gt; minus old" in html
    assert cell in html
    assert cell in repr(result)
    assert evaluate(y, risks["true"])._repr_html_().count("<table") == 1


def test_a_float32_risk_reaches_the_threshold_that_it_is_printed_as():
    y, risk = [0, 0, 1, 1], np.array([0.1, 0.2, 0.7, 0.9], np.float32)
    assert evaluate(y, risk, threshold=0.7).table["sensitivity"].item() == 1
    assert roc_curve(y, risk).point_at(0.7).sensitivity == 1


RISK = np.array([0.1, 0.6, 0.4, 0.9])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"risks": 3 * RISK}, "risks"),
        ({"risks": {"old": [0.1, np.nan, 0.4, 0.9]}}, "old"),
        ({"risks": {"old": RISK[:3]}}, "old"),
        ({"risks": {}}, "risks"),
        ({"risks": np.column_stack([1 - RISK, RISK])}, "a column for each class"),
        ({"risks": pd.DataFrame({"a": RISK})[["a", "a"]]}, "a name of its own"),
        ({"y": pd.Series([0, 0, 1, 1]), "risks": pd.Series(RISK)[::-1]}, "order"),
        ({"y": [0, 0, 0, 1]}, "two|2"),
        ({"y": ["a", "a", "b", "b"]}, "pos_label"),
        ({"threshold": 30}, "threshold"),
        ({"groups": [1, 2]}, "groups"),
        ({"sample_weight": [1, 1, -1, 1]}, "sample_weight"),
        ({"sample_weight": [1, 1, 0, 1]}, "two|2"),
    ],
)
def test_bad_input_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        evaluate(**{"y": [0, 0, 1, 1], "risks": RISK} | options)


@pytest.mark.parametrize("threshold", [0.2, 0.5, 0.6])  # Many risks are exactly 0.5.
def test_point_at_gives_the_rates_with_wilsons_intervals(models, threshold):
    y, risk = models[0], models[1]["coarse"]
    point, flags = roc_curve(y, risk).point_at(threshold), risk >= threshold
    row = evaluate(y, risk, threshold=threshold).table.iloc[0]
    assert point.threshold == threshold
    for name, among in zip(RATES, (y, ~y, flags, ~flags), strict=True):
        test = binomtest(np.sum((flags == y)[among]), among.sum())
        expected = pytest.approx([test.statistic, *test.proportion_ci(method="wilson")])
        assert [getattr(point, name), *getattr(point, f"{name}_interval")] == expected
        assert estimate(row, name) == expected


def test_point_at_beyond_every_score_has_one_undefined_predictive_value():
    curve = roc_curve([0, 0, 0, 1], [1, 2, 3, 4])
    nobody, everybody = curve.point_at(math.inf), curve.point_at(-math.inf)
    assert (nobody.sensitivity, nobody.specificity, nobody.npv) == (0, 1, 0.75)
    assert (everybody.sensitivity, everybody.specificity, everybody.ppv) == (1, 0, 0.25)
    assert np.isnan(
        [nobody.ppv, *nobody.ppv_interval, everybody.npv, *everybody.npv_interval]
    ).all()


@pytest.mark.parametrize("threshold", [math.nan, None, "high"])
def test_point_at_needs_a_number(threshold):
    with pytest.raises(ValueError, match="threshold must be a number"):
        roc_curve([0, 0, 1, 1], RISK).point_at(threshold)


def test_point_at_refuses_a_convex_hull():
    with pytest.raises(ValueError, match="convex hull"):
        roc_curve([0, 0, 1, 1], RISK).convex_hull().point_at(0.5)
