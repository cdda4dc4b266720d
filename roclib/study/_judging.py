"""What flags and risks achieved on the test rows."""

import numpy as np
from numpy.typing import NDArray

from roclib.study._findings import Achieved, Calibration, CalibrationBin
from roclib.study._folds import Rows
from roclib.study._intervals import share

_MOST_BINS, _EVENTS_PER_BIN, _FEWEST_ROWS = 10, 5, 10


def achieved(y: NDArray[np.bool_], flags: NDArray[np.bool_], groups: Rows) -> Achieved:
    return Achieved(
        true_positives=int(np.sum(y & flags)),
        false_negatives=int(np.sum(y & ~flags)),
        false_positives=int(np.sum(~y & flags)),
        true_negatives=int(np.sum(~y & ~flags)),
        sensitivity=share(flags[y], groups[y]),
        specificity=share(~flags[~y], groups[~y]),
        ppv=share(y[flags], groups[flags]) if flags.any() else None,
        npv=None if flags.all() else share(~y[~flags], groups[~flags]),
    )


def calibration(y: NDArray[np.bool_], risks: NDArray, groups: Rows) -> Calibration:
    return Calibration(
        bins=tuple(
            CalibrationBin(
                rows=len(rows),
                predicted=float(risks[rows].mean()),
                observed=share(y[rows], groups[rows]),
            )
            for rows in _bins(y, risks)
        ),
        mean_risk=float(risks.mean()),
        event_rate=float(y.mean()),
        brier=float(np.mean((risks - y) ** 2)),
        brier_of_event_rate=float(y.var()),
    )


def _bins(y: NDArray[np.bool_], risks: NDArray) -> list[Rows]:
    """Bins of about equal size. Tied risks stay together, since the file may be sorted by y."""
    order = np.argsort(risks, stable=True)
    ordered = risks[order]
    count = int(np.clip(min(y.sum(), (~y).sum()) // _EVENTS_PER_BIN, 2, _MOST_BINS))
    cuts = [0]
    for cut in ordered.searchsorted(ordered[np.arange(1, count) * len(y) // count]):
        if min(cut - cuts[-1], len(y) - cut) >= _FEWEST_ROWS:
            cuts.append(cut)
    return np.split(order, cuts[1:])
