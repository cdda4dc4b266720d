"""The answers of R's pROC and ROCR, to 1e-9. In proc.json, null is where R gave none."""

import json
from contextlib import nullcontext
from pathlib import Path

import numpy as np
import pytest

from roclib import auc, auc_interval, compare_auc, roc_curve

CASES = json.loads(Path(__file__).with_name("proc.json").read_bytes())["cases"]
RANGES = {
    "pauc_fpr_0_0.1": {"fpr_range": (0, 0.1)},
    "pauc_fpr_0.05_0.3": {"fpr_range": (0.05, 0.3)},
    "pauc_tpr_0.9_1": {"tpr_range": (0.9, 1)},
}

each_score = pytest.mark.parametrize(
    ("y", "score", "r"),
    [
        pytest.param(case["y"], case[f"score_{s}"], case[s], id=f"{case['name']}-{s}")
        for case in CASES
        for s in "ab"
    ],
)


def near(value):
    return pytest.approx(value, rel=0, abs=1e-9)


@each_score
def test_area_and_height(y, score, r):
    curve = roc_curve(y, score)
    assert auc(y, score) == curve.auc == near(r["auc"])
    assert curve.partial_auc() == near(r["auc"])
    assert curve.tpr_at(1 - 0.9) == near(r["sens_at_spec_0.9"])


@each_score
def test_partial_areas(y, score, r):
    curve = roc_curve(y, score)
    for field, limits in RANGES.items():
        assert curve.partial_auc(**limits) == near(r[field]["raw"])
        standardised = curve.partial_auc(**limits, standardize=True)
        if r[field]["mcclish"] is None:  # pROC has no answer below the diagonal.
            assert standardised < 0.5 + 1e-12
        else:
            assert standardised == near(r[field]["mcclish"])


@each_score
def test_best_points(y, score, r):
    curve = roc_curve(y, score)
    for field, ratio, miss, alarm in (
        ("youden_best", None, 1, 1),
        ("cost5_best", 5, 5 * sum(y), len(y) - sum(y)),
    ):
        ours, theirs = curve.best_point(cost_ratio=ratio), r[field][-1]
        gain = miss * ours.sensitivity + alarm * ours.specificity
        assert gain == near(miss * theirs["sens"] + alarm * theirs["spec"])
        # pROC can lose a tied point to rounding, so ours may have a higher threshold still.
        assert ours.sensitivity <= theirs["sens"] + 1e-9


@each_score
def test_hull(y, score, r):
    points = np.column_stack([r["hull"]["fpr"], r["hull"]["tpr"]])
    before, after = np.diff(points, axis=0)[:-1], np.diff(points, axis=0)[1:]
    # ROCR can keep a point that is in line with its neighbours.
    bends = abs(before[:, 0] * after[:, 1] - before[:, 1] * after[:, 0]) > 1e-12
    hull = roc_curve(y, score).convex_hull()
    assert np.column_stack([hull.fpr, hull.tpr]) == near(points[np.r_[True, bends, True]])


@each_score
def test_interval(y, score, r):
    if r["delong_var"] is None:
        with pytest.raises(ValueError, match="at least 2 rows of each class"):
            auc_interval(y, score)
        return
    with pytest.warns(match="is no interval") if r["delong_var"] == 0 else nullcontext():
        ours = auc_interval(y, score, method="delong")
    expected = [r["auc"], r["delong_var"], *r["delong_ci95"]]
    assert [ours.auc, ours.variance, ours.low, ours.high] == near(expected)
    assert auc_interval(y, score).variance == ours.variance


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_paired_test(case):
    inputs, r = (case["y"], case["score_a"], case["score_b"]), case["delong_paired"]
    if r["z"] is None:
        with pytest.raises(ValueError, match="1 positive"):
            compare_auc(*inputs)
        return
    ours = compare_auc(*inputs, method="delong")
    if min(np.bincount(case["y"])) >= 30 and not {case[s]["auc"] for s in "ab"} & {0, 1}:
        assert compare_auc(*inputs) == ours
    assert ours.z == near(r["z"])
    assert ours.p_value == pytest.approx(r["p"], rel=1e-9, abs=0)
    assert ours.difference == near(case["a"]["auc"] - case["b"]["auc"])
