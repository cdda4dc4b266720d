"""A script for FasterRisk's environment. For each problem on stdin, print the points and time."""

import json
import sys
import time
from contextlib import redirect_stdout

import numpy as np

if __name__ == "__main__":
    from fasterrisk.fasterrisk import RiskScoreOptimizer

    for line in sys.stdin:
        items, positive, n_items, bound = json.loads(line)
        X, y = np.array(items, float), np.where(positive, 1.0, -1.0)
        started = time.perf_counter()
        with redirect_stdout(sys.stderr):
            optimiser = RiskScoreOptimizer(X, y, k=n_items, lb=-bound, ub=bound)
            optimiser.optimize()
            points = optimiser.get_models(0)[2]  # The card with the lowest log loss.
        print(json.dumps([np.rint(points).tolist(), time.perf_counter() - started]), flush=True)
