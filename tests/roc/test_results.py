"""How results print, plot and travel, and the confidence intervals of an operating point."""

import copy
import dataclasses
import pickle

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from scipy.stats import binomtest

import roclib
from roclib import OperatingPoint, guaranteed_threshold, roc_band, roc_curve

RISK = pd.Series(np.arange(1, 100) / 100, name="age")
Y = np.random.default_rng(0).random(99) < RISK.to_numpy()
NAMED = [roc_curve, roc_band, roclib.calibration, roclib.decision_curve]
OTHERS = [
    lambda y, risk: roclib.mean_curve([roc_curve(y, risk)]),
    lambda y, risk: roclib.impact(risk, risk),
    lambda y, risk: roclib.WeightProfiles(weights=pd.DataFrame(np.eye(30))),
]


def legend_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def wilson(hits):
    return pytest.approx(tuple(binomtest(hits.sum(), len(hits)).proportion_ci(method="wilson")))


@pytest.mark.parametrize(
    "point",
    [
        roc_curve(Y, RISK).best_point(),
        roc_curve(Y, RISK).point_for(sensitivity=1),
        roc_curve(Y, RISK).point_for(sensitivity=0),
        roc_curve(Y, RISK).convex_hull().best_point(),
        guaranteed_threshold(Y, RISK, specificity=0.8),
    ],
)
def test_a_point_has_wilsons_intervals_and_keeps_them_when_copied(point):
    for same in point, copy.deepcopy(point), pickle.loads(pickle.dumps(point)):
        assert same.sensitivity_interval == wilson(RISK[Y] >= point.threshold)
        assert same.specificity_interval == wilson(RISK[~Y] < point.threshold)


def test_whole_weights_count_as_copies_and_fractional_ones_give_no_interval():
    copies = np.arange(99) % 4
    weighted = roc_curve(Y, RISK, sample_weight=copies).best_point()
    repeated = roc_curve(Y.repeat(copies), RISK.repeat(copies)).best_point()
    assert weighted.sensitivity_interval == repeated.sensitivity_interval
    with pytest.raises(ValueError, match="fractional weights"):
        _ = roc_curve(Y, RISK, sample_weight=copies / 2).best_point().sensitivity_interval


def test_a_point_is_still_three_numbers():
    point = roc_curve([0, 1, 0, 1], [1, 2, 3, 4]).best_point()
    assert dataclasses.astuple(point) == (4, 0.5, 1)
    assert {point} == {OperatingPoint(**vars(point))}
    assert pd.DataFrame([point]).columns.tolist() == ["threshold", "sensitivity", "specificity"]


@pytest.mark.parametrize("make", NAMED + OTHERS)
def test_a_result_prints_briefly_and_its_plot_takes_a_label_and_line_options(make):
    result, ax = make(Y, RISK), Figure().subplots()
    assert len(repr(result)) < 100
    assert result.plot(ax=ax, label="mine", c="red", lw=3, ls="-.") is ax
    line = ax.lines[0]
    assert (line.get_color(), line.get_linewidth(), line.get_linestyle()) == ("red", 3, "-.")
    assert legend_of(ax)[0].endswith("mine")


@pytest.mark.parametrize("make", NAMED)
def test_a_series_lends_its_name_to_the_label(make):
    assert legend_of(make(Y, RISK).plot(ax=Figure().subplots()))[0].startswith("age")


def test_three_bands_can_be_told_apart():
    ax = Figure().subplots()
    for name in "abc":
        roc_band(Y, RISK, n_resamples=20).plot(ax=ax, label=name)
    lines = [to_rgb(line.get_color()) for line in ax.get_legend().get_lines()]
    assert legend_of(ax) == ["a", "b", "c"]
    assert [to_rgb(band.get_facecolor()[0]) for band in ax.collections] == lines
    assert len(set(lines)) == 3


def test_decision_curves_share_their_reference_lines():
    ax = Figure().subplots()
    for power in 1, 2:
        roclib.decision_curve(Y, RISK**power).plot(ax=ax, label=str(power))
    assert legend_of(ax) == ["1", "2", "Treat all", "Treat none"]
    assert len(ax.lines) == 4
