"""The scorecard's search beside FasterRisk, and on large datasets."""

import statistics
from functools import partial

from benchmarks import problems
from benchmarks.measure import Contenders, Report, race
from rocbook.benchmark.scorecards import answers, fasterrisk
from roclib import ScorecardClassifier


def beside_fasterrisk(report: Report) -> None:
    """Our time includes finding the cuts and the risks. FasterRisk is given the items."""
    rows = report.tables["scorecard"] = []
    for name, (X, y) in problems.benchmark_tables(scaling="none"):
        card = ScorecardClassifier(cv=None)
        fits: Contenders = {
            "search": partial(card.fit, X, y),
            "default": partial(ScorecardClassifier().fit, X, y),
        }
        times = race(fits, 5)
        items = answers(X, card.cuts_)
        times["fasterrisk"] = fasterrisk(items, y, card.n_items)[1]
        rows.append({"table": name, "rows": len(X), "items": items.shape[1]} | times)
    work = "Scorecard, 30 benchmark datasets"
    for fit, measure, target in (
        ("default", "speed-up over FasterRisk", 20),
        ("search", "speed-up with cv=None", 100),
    ):
        ratios = [row["fasterrisk"] / row[fit] for row in rows]
        report.add(work, measure, statistics.geometric_mean(ratios), ("at least", target))
    report.add(work, "the same, on the worst dataset", min(ratios))


def large_scorecards(report: Report) -> None:
    fits: Contenders = {
        f"{n_rows:,}": partial(ScorecardClassifier().fit, *problems.gaussians(n_rows, 30))
        for n_rows in (10**5, 10**6)
    }
    times = race(fits, 3)
    report.add("Scorecard, 100,000 × 30", "seconds", times["100,000"], ("at most", 3))
    ratio = times["1,000,000"] / times["100,000"]
    report.add(
        "Scorecard, 1,000,000 × 30", "time over that at 100,000 rows", ratio, ("at most", 13)
    )


SECTIONS = beside_fasterrisk, large_scorecards
