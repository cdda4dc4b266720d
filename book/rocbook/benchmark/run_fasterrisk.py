"""A script for FasterRisk's environment: read one problem, and print the points and the time."""

import io
import json
import sys
import time

import numpy as np

if __name__ == "__main__":
    from fasterrisk.fasterrisk import RiskScoreOptimizer

    problem = np.load(io.BytesIO(sys.stdin.buffer.read()))
    X, y = problem["items"].astype(float), np.where(problem["y"], 1.0, -1.0)
    bound = int(problem["max_points"])
    start = time.perf_counter()
    optimiser = RiskScoreOptimizer(X, y, k=int(problem["n_items"]), lb=-bound, ub=bound)
    optimiser.optimize()
    points = optimiser.get_models(0)[2]  # The card with the lowest log loss.
    print(json.dumps([np.rint(points).tolist(), time.perf_counter() - start]))
