"""Whole fits on one thread, after compilation."""

import statistics
from functools import partial
from typing import Any

from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks import arithmetic, baselines, peers, problems
from benchmarks.measure import Contenders, Report, peak_memory, race, speed_up
from rocbook.benchmark.methods import logistic, recommended_roger
from roclib import RogerClassifier, SplitErrorMLP, auc


def fit_roger(X: NDArray, y: NDArray, n_evaluations: int = 10_000) -> RogerClassifier:
    return RogerClassifier(max_evaluations=n_evaluations, random_state=0).fit(X, y)


def fit_network(X: NDArray, y: NDArray, n_hidden: int, n_epochs: int) -> SplitErrorMLP:
    return SplitErrorMLP(n_hidden=n_hidden, n_epochs=n_epochs, random_state=0).fit(X, y)


def small_roger(report: Report) -> None:
    rows = report.tables["roger"] = []
    for name, (X, y) in problems.irvine_tables():
        fits: Contenders = {
            "roclib": partial(fit_roger, X, y),
            "numpy": partial(baselines.numpy_roger, X, y),
        }
        times = race(fits, 9)
        # A tenth of the evaluations, since all of them would take minutes.
        times["pycma"] = 10 * race({"pycma": partial(peers.pycma_roger, X, y, 1000)}, 1)["pycma"]
        rows.append({"table": name, "rows": len(X), "columns": X.shape[1]} | times)
    work = "ROGER, Irvine datasets"
    report.add(work, "speed-up over NumPy", speed_up(rows, "numpy"), ("at least", 6))
    report.add(work, "speed-up over pycma with roc_auc_score", speed_up(rows, "pycma"))


def roger_options(report: Report) -> None:
    options: dict[str, dict[str, Any]] = {
        "margin=1": {"margin": 1},
        'margin="auto"': {"margin": "auto", "init": "means"},
        "fpr_range=(0, 0.1)": {"fpr_range": (0, 0.1)},
    }
    tables = [table for _, table in problems.irvine_tables()]
    tables += [problems.gaussians(n_rows, 30) for n_rows in (1000, 10_000)]
    races = []
    for X, y in tables:
        fits: Contenders = {"plain": partial(fit_roger, X, y)}
        for name, settings in options.items():
            fits[name] = partial(RogerClassifier(random_state=0, **settings).fit, X, y)
        races.append(race(fits, 9 if len(X) <= 1000 else 3))
    for name in options:
        worst = max(times[name] / times["plain"] for times in races)
        target = ("at most", 8) if "auto" in name else None
        report.add(f"ROGER, {name}", "plain fits, on the worst of ten datasets", worst, target)


def recommended(report: Report) -> None:
    """Both choose one setting by a four-fold cross-validation, and then fit in full."""
    collections = {
        "Irvine datasets": problems.irvine_tables(),
        "30 benchmark datasets": problems.benchmark_tables(),
    }
    for collection, tables in collections.items():
        ratios = []
        for _, (X, y) in tables:
            fits: Contenders = {
                "roclib": partial(recommended_roger().set_params(random_state=0).fit, X, y),
                "logistic": partial(logistic().fit, X, y),
            }
            times = race(fits, 5)
            ratios.append(times["roclib"] / times["logistic"])
        work, mean = f"Recommended ROGER, {collection}", statistics.geometric_mean(ratios)
        report.add(work, "time over tuned logistic regression's", mean, ("at most", 1.25))
        report.add(work, "the same, on the worst dataset", max(ratios))


def large_roger(report: Report) -> None:
    for n_rows, rounds in (10**4, 5), (10**5, 2):
        X, y = problems.gaussians(n_rows, 30)
        fits: Contenders = {
            "roclib": partial(fit_roger, X, y),
            "floor": partial(baselines.sorting_floor, X),
        }
        times = race(fits, rounds)
        ratio = times["roclib"] / times["floor"]
        work = f"ROGER, {n_rows:,} × 30"
        report.add(work, "time over scoring and sorting alone", ratio, ("at most", 1.1))

    large, largest = problems.gaussians(10**5, 30), problems.gaussians(10**6, 30)
    fits = {"large": partial(fit_roger, *large), "largest": partial(fit_roger, *largest)}
    times, work = race(fits, 2), "ROGER, 1,000,000 × 30"
    report.add(work, "seconds for 10,000 evaluations", times["largest"])
    ratio = times["largest"] / times["large"]
    report.add(work, "time over that at 100,000 rows", ratio, ("at most", 13))
    peak = peak_memory(partial(fit_roger, *largest, 100))
    report.add(work, "extra memory over the input's", peak / largest[0].nbytes, ("at most", 2))


def roger_scaling(report: Report) -> None:
    shapes = [(n * 10**k, 30) for k in range(2, 6) for n in (1, 3)] + [(10**6, 30)]
    shapes += [(10**4, columns) for columns in (3, 10, 100, 300, 1000)]
    rows = report.tables["scaling"] = []
    for n_rows, n_columns in shapes:
        X, y = problems.gaussians(n_rows, n_columns)
        budget = min(10_000, max(1000, 10**8 // n_rows))
        fits: Contenders = {
            "roclib": partial(fit_roger, X, y, budget),
            "floor": partial(baselines.sorting_floor, X, budget),
        }
        each = {name: seconds / budget for name, seconds in race(fits, 2).items()}
        rows.append({"rows": n_rows, "columns": n_columns, "evaluations": budget} | each)


def shuttle(report: Report) -> None:
    train, (X_test, y_test) = problems.shuttle()
    models = {
        "ROGER": RogerClassifier(random_state=0),
        "Balanced network": SplitErrorMLP(random_state=0),
        "Logistic regression": LogisticRegression(max_iter=1000),
    }
    times = race({name: partial(model.fit, *train) for name, model in models.items()}, 2)
    rows = report.tables["shuttle"] = []
    for name, model in models.items():
        area = auc(y_test, model.decision_function(X_test))
        rows.append({"learner": name, "seconds": times[name], "auc": area})
        print(f"{'Shuttle':<34} {name}: test AUC {area:.4f}, in {times[name]:.2f} s", flush=True)


def networks(report: Report) -> None:
    rows = report.tables["network"] = []
    for name, (X, y), n_hidden, n_epochs in problems.imbalanced_tables():
        job = X, y, n_hidden, n_epochs
        fits: Contenders = {
            "roclib": partial(fit_network, *job),
            "numpy": partial(baselines.numpy_network, *job),
        }
        times = race(fits | (layouts := peers.jax_networks(*job)), 7)
        times["jax"] = min(times.pop(layout) for layout in layouts)
        times |= race({"sklearn": partial(peers.sklearn_network, *job)}, 1)
        shape = {"rows": len(X), "columns": X.shape[1], "nodes": n_hidden, "epochs": n_epochs}
        rows.append({"table": name} | shape | times)
    work = "Network, imbalanced datasets"
    report.add(work, "speed-up over NumPy", speed_up(rows, "numpy"), ("at least", 10))
    report.add(work, "speed-up over JAX", speed_up(rows, "jax"), ("at least", 4))
    report.add(work, "speed-up over scikit-learn", speed_up(rows, "sklearn"))
    rate = statistics.geometric_mean(arithmetic.operations(row) / row["roclib"] for row in rows)
    report.add(work, "share of the arithmetic limit", rate / arithmetic.limit())

    job = *problems.gaussians(50_000, 30), 10, 300
    fits = {"roclib": partial(fit_network, *job), "numpy": partial(baselines.numpy_network, *job)}
    ratio = speed_up([race(fits, 3)], "numpy")
    report.add("Network, 50,000 × 30, 10 nodes", "speed-up over NumPy", ratio, ("at least", 3))


def standardising(report: Report) -> None:
    """The problems are already standardised, so both fits do the same search or training."""
    learners = {
        "ROGER": [(RogerClassifier(), table) for _, table in problems.irvine_tables()],
        "network": [
            (SplitErrorMLP(n_hidden=n_hidden, n_epochs=n_epochs), table)
            for _, table, n_hidden, n_epochs in problems.imbalanced_tables()
        ],
    }
    large = problems.gaussians(10**5, 30)
    for name, jobs in learners.items():
        ratios = []
        for model, table in jobs:
            fits: Contenders = {
                str(flag): partial(
                    clone(model).set_params(standardize=flag, random_state=0).fit, *table
                )
                for flag in (True, False)
            }
            times = race(fits, 25)
            ratios.append(times["True"] / times["False"])
        work = f"Standardising, {name}"
        report.add(work, "time over that without, at worst", max(ratios), ("at most", 1.05))
        short = clone(model).set_params(**{"max_evaluations" if name == "ROGER" else "n_epochs": 1})
        peaks = [
            peak_memory(partial(short.set_params(standardize=flag).fit, *large))
            for flag in (True, False)
        ]
        copies = (peaks[0] - peaks[1]) / large[0].nbytes
        report.add(work, "extra copies of the data", copies, ("at most", 1))


def area(report: Report) -> None:
    """Half the rows are positive, which is the slowest case for us."""
    X, y = problems.gaussians(10**6, 1, positives=0.5)
    score = X[:, 0]
    calls: Contenders = {
        "roclib": partial(auc, y, score),
        "scikit-learn": partial(roc_auc_score, y, score),
        "rapidstats": peers.rapidstats_auc(y, score),
    }
    times = race(calls, 9)
    report.tables["auc"] = [times]
    for peer, target in ("scikit-learn", 15), ("rapidstats", 4):
        ratio = speed_up([times], peer)
        report.add("auc, 1,000,000 scores", f"speed-up over {peer}", ratio, ("at least", target))


SECTIONS = (
    small_roger,
    roger_options,
    recommended,
    large_roger,
    roger_scaling,
    shuttle,
    networks,
    standardising,
    area,
)
