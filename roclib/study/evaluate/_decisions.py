"""Choose the calibrator and the thresholds on the held-out scores of the inner folds."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from roclib.roc import guaranteed_threshold, roc_curve
from roclib.roc._log_odds import fit_line, platt_counts
from roclib.study.evaluate._findings import LEVEL, Goal
from roclib.study.model._fitting import Rows, centre_and_scale, places_in_groups
from roclib.study.model._scorer import Calibrator

_FURTHEST = 8.0  # deviations; one wild score on the wrong side would flatten the sigmoid


@dataclass(frozen=True)
class Decision:
    calibrator: Calibrator
    threshold: float
    guaranteed: float | None
    no_guarantee: str | None

    def on_totals(self, totals: NDArray) -> "Decision":
        """For a scorecard: each threshold moves up to the lowest total that it lets pass."""

        def lowest(cut: float) -> float:
            return float(min(totals[totals >= cut], default=np.ceil(cut)))

        guaranteed = None if self.guaranteed is None else lowest(self.guaranteed)
        return replace(self, threshold=lowest(self.threshold), guaranteed=guaranteed)


def decide(y: NDArray[np.bool_], scores: NDArray, groups: Rows, goal: Goal, seed: int) -> Decision:
    return Decision(
        fit_calibrator(y, scores),
        choose_threshold(y, scores, goal),
        *guarantee(y, scores, groups, goal, seed),
    )


def fit_calibrator(y: NDArray[np.bool_], scores: NDArray) -> Calibrator:
    """Platt's sigmoid. It is flat, and never falling, if higher scores are no riskier."""
    centre, scale = centre_and_scale(scores)
    scores = np.clip(scores, centre - _FURTHEST * scale, centre + _FURTHEST * scale)
    if np.ptp(scores) > 1e-9 and (line := fit_line(scores, *platt_counts(y, ~y))).slope > 0:
        return Calibrator(line.slope, line.intercept)
    return Calibrator(0.0, float(logit(y.mean())))


def choose_threshold(y: NDArray[np.bool_], scores: NDArray, goal: Goal) -> float:
    curve = roc_curve(y, scores)
    if goal.kind in ("sensitivity", "specificity"):
        point = curve.point_for(**{goal.kind: goal.value})
    else:
        point = curve.best_point(cost_ratio=goal.value)
    return _midpoint_below(point.threshold, scores)


def guarantee(
    y: NDArray[np.bool_], scores: NDArray, groups: Rows, goal: Goal, seed: int
) -> tuple[float | None, str | None]:
    """The guaranteed threshold, or the reason for none. A group's rows count as one, by lot."""
    if goal.kind not in ("sensitivity", "specificity") or goal.value is None:
        return None, None
    bound = y if goal.kind == "sensitivity" else ~y
    keep = ~bound
    keep[bound] = places_in_groups(groups[bound], np.random.default_rng(seed)) == 0
    try:
        point = guaranteed_threshold(
            y[keep], scores[keep], confidence=LEVEL, **{goal.kind: goal.value}
        )
    except ValueError:
        needed = int(np.ceil(np.log(1 - LEVEL) / np.log(goal.value)))
        kind = "events" if goal.kind == "sensitivity" else "non-events"
        return None, (
            f"No threshold can guarantee a {goal.kind} of {goal.value:g}: that takes at least "
            f"{needed:,} independent {kind} among the held-out rows, "
            f"and there are {np.count_nonzero(keep & bound):,}."
        )
    # Just short of the score, so that rounding cannot lose the rows that tie with it.
    return point.threshold + (-1e-9 if goal.kind == "sensitivity" else 1e-9), None


def _midpoint_below(threshold: float, scores: NDArray) -> float:
    """Midway to the next lower score: it flags the same rows, and is finite."""
    lower = scores[scores < threshold]
    if len(lower) == 0:
        return threshold - 1
    return float(lower.max() + 1 if np.isinf(threshold) else lower.max() / 2 + threshold / 2)
