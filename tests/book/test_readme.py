"""Every number in the README's findings is what the stored results give."""

import re

import pytest

from _tools.pages import ROOT
from rocbook.benchmark.data import NOT_IN_PILOT
from rocbook.experiments import table3, table4
from rocbook.experiments.corruption import CORRUPTION
from rocbook.experiments.losses import LEARNING_CURVES, LOSSES
from rocbook.findings import headlines
from rocbook.replication.verdicts import EQUIVALENCE_MARGIN, YARDSTICK_BOUNDS, tally
from rocbook.timings import benchmark_results

README = (ROOT / "README.md").read_text("utf-8")
FINDINGS = README.partition("## What the book finds\n")[2].partition("\n## ")[0]
COMPARISONS, COUNTS = (
    [[cell.strip() for cell in row.split("|")[1:-1]] for row in table.splitlines()[2:]]
    for table in re.findall(r"(?:^\|.*\n)+", FINDINGS, re.M)
)


def test_the_comparisons():
    rows = {
        "minus tuned logistic": "roger",
        "exact AUC": "paper's roger",
        "five training rows": "few rows",
        "CMA-ES": "cma-es",
        "kernel features": "roger, kernel",
        "severe outliers": "outliers",
        "clipped": "roger against clipping",
        "class weights": "weighted network",
        "scorecard of five items": "card",
        "FasterRisk": "card against fasterrisk",
    }
    found = headlines()
    for (words, name), (label, *numbers) in zip(rows.items(), COMPARISONS, strict=True):
        assert words in label
        assert numbers == [f"{found[name]}", found[name].result()]
    assert found["paper's roger"].high < EQUIVALENCE_MARGIN


def test_the_verdicts():
    aucs, rates = (table.verdicts()["verdict"] for table in (table3, table4))
    groups = aucs[:, "roger"], aucs[:, "svm"], rates.drop("svm", level=1), rates[:, "svm"]
    counts = [list(tally(group))[:3] for group in groups]
    assert [[int(cell) for cell in row[1:]] for row in COUNTS] == counts
    assert list(tally(table3.control_verdicts()["verdict"]))[:3] == counts[0]


def test_the_numbers_in_the_prose():
    prose = re.sub(r"^\|.*", "", FINDINGS, flags=re.M)
    n_all, n_curves, n_corrupted = (
        experiment.stored()["dataset"].nunique()
        for experiment in (LOSSES, LEARNING_CURVES, CORRUPTION)
    )
    speed = {
        (row["work"], row["measure"]): row["value"] for row in benchmark_results()["headlines"]
    }
    speed_ups = [
        round(speed[work, f"speed-up over {peer}"])
        for work, peer in [
            ("ROGER, Irvine datasets", "NumPy"),
            ("Network, imbalanced datasets", "NumPy"),
            ("Network, imbalanced datasets", "JAX"),
        ]
    ]
    bounds = *YARDSTICK_BOUNDS["auc"], *YARDSTICK_BOUNDS["percent"]
    expected = [
        n_all,
        95,
        EQUIVALENCE_MARGIN,
        n_curves,
        n_corrupted,
        n_all - len(NOT_IN_PILOT),
        *bounds,
        *speed_ups,
    ]
    assert [float(x) for x in re.findall(r"\d+(?:\.\d+)?", prose)] == pytest.approx(expected)


def test_the_card_is_what_its_code_prints(capsys):
    code, card = re.search(r"```python\n([^`]*)```\n\n```text\n([^`]*)```", README).groups()
    exec(code, {})
    assert capsys.readouterr().out == card
