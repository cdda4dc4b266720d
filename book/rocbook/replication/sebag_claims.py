"""The verdicts on what Sebag et al. say in words, and on the sizes in their Table 3."""

import time

import numpy as np
import pandas as pd

from rocbook.experiments import table3
from rocbook.replication import cohorts, sebag
from rocbook.replication.preparation import prepare
from rocbook.replication.printed import printed
from rocbook.replication.verdicts import AGREES, BETTER, CLOSE, DIFFERS, WORSE
from roclib import RogerClassifier, auc, datasets, roc_curve

# A statement, the evidence, whether it holds as stated, and whether it holds in part.
Claim = tuple[str, str, object, object]


def judged(*claims: Claim) -> pd.DataFrame:
    """A table with the evidence and the verdict on each statement."""
    rows = [
        (statement, evidence, AGREES if holds else CLOSE if in_part else DIFFERS)
        for statement, evidence, holds, in_part in claims
    ]
    return pd.DataFrame(rows, columns=["Claim", "Evidence", "Verdict"])


def sizes() -> pd.DataFrame:
    """Our counts of features, weights and examples, under the column names of the printed table."""
    rows = {}
    for name, n_train in printed("sebag_table3")["train"].items():
        data = datasets.load(str(name))
        train, test = sebag.splits(data.y, n_train)[0]
        rows[name] = data.X.shape[1], pd.get_dummies(data.X).shape[1], len(train), len(test)
    columns = ["attributes", "linear_attributes", "train", "test"]
    return pd.DataFrame(list(rows.values()), list(rows), columns)


def _on_most(statement: str, evidence: str, holds: "pd.Series[bool]") -> Claim:
    """A general statement holds on three quarters of the datasets, and holds in part on half."""
    evidence = f"{evidence} on {holds.sum()} of {len(holds)} datasets."
    return statement, evidence, holds.mean() >= 0.75, holds.mean() >= 0.5


def about_the_benchmark() -> pd.DataFrame:
    """The claims of the paper's Section 4.2, from the stored rows of ten seeds."""
    rows, paper = table3.TABLE3.stored(), printed("sebag_table3")
    means = rows.drop(columns=["seed", "split"]).groupby(["method", "dataset"]).mean()
    lead = pd.DataFrame(means.xs("roger") - means.xs("svm"))
    gaps = table3.gaps("roger", "svm")
    curves = lead.drop(["promoters", "satimage"])[list(table3.CURVE_POINTS)]
    results = pd.DataFrame(
        {name: gap.result() for name, gap in table3.gaps("roger", older).items()}
        for older in table3.OLDER_LEARNERS
    )
    wins, losses = (results == BETTER).sum(axis=1), (results == WORSE).sum(axis=1)
    worst = lead["auc"].idxmin()
    return judged(
        _on_most(
            "ROGER and the SVM have similar AUCs.",
            "They are within 0.02",
            lead["auc"].abs() < 0.02,
        ),
        _on_most(
            "They have similar accuracies.",
            "The best accuracies on their test curves are within 2 points",
            lead["best_accuracy"].abs() < 0.02,
        ),
        *(
            (
                f"{winner} is better on {paper['title'][name]}.",
                f"ROGER − SVM is {gaps[name].mean:+.3f}.".replace("-", "−"),
                gaps[name].result() == result,
                False,
            )
            for winner, name, result in [
                ("The SVM", "promoters", WORSE),
                ("ROGER", "satimage", BETTER),
            ]
        ),
        _on_most(
            "Most other pairs of curves almost coincide, except at the start.",
            "At four false positive rates from 0.1 to 0.7, they are within 0.05",
            curves.abs().max(axis=1) < 0.05,
        ),
        (
            "ROGER compares well with C4.5, naive Bayes and nearest neighbours.",
            "It is better on {}, {} and {} datasets, and worse on {}, {} and {}.".format(
                *wins, *losses
            ),
            (wins > losses).all(),
            (wins > losses).any(),
        ),
        (
            "ROGER does worst where there are most weights.",
            f"It is furthest behind the SVM on {paper['title'].to_dict()[worst]}.",
            worst == paper["linear_attributes"].idxmax(),
            False,
        ),
    )


def about_the_criterion() -> pd.DataFrame:
    """The claims of the paper's Sections 2, 3 and 5.4, from small experiments at seed 0."""
    german, beaten = datasets.load("german"), []
    for seed, (train, test) in enumerate(sebag.splits(german.y, 100)):
        X, y = prepare(german.X.iloc[train], german.X.iloc[test])[0], german.y[train]
        model = sebag.roger(random_state=seed).fit(X, y)
        scores = sebag.run_scores(model, X)
        curves = [roc_curve(y, score) for score in scores]
        for ratio in 0.2, 1, 5, 25:
            costs = [np.min(ratio * y.sum() * (1 - c.tpr) + (~y).sum() * c.fpr) for c in curves]
            beaten.append(min(costs) < costs[model.history_[:, -1].argmax()] - 1e-9)

    # The next three checks use the last split.
    plain, skewed = curves[0], roc_curve(y, scores[0], sample_weight=np.where(y, 1, 100))
    moved = max(abs(plain.fpr - skewed.fpr).max(), abs(plain.tpr - skewed.tpr).max())
    untied, constant = (auc(y, score, ties="optimistic") for score in (scores[0], 0 * scores[0]))
    half_pairs = 2 * model.history_ * y.sum() * (~y).sum()
    off_grid = np.sum(abs(half_pairs - np.round(half_pairs)) > 1e-6)

    rows = table3.TABLE3.stored()
    promoters = rows.query("dataset == 'promoters' and method == 'roger' and train_auc == 1")
    weights = cohorts.profiles(cohorts.load("saheart"), n_jobs=1).weights
    firm = (weights.mean().abs() > 3 * weights.std()).sum()
    return judged(
        (
            "A ROC curve does not depend on the ratio of the classes.",
            f"Counting each negative 100 times moves it by {moved:.3f}.",
            moved < 1e-12,
            False,
        ),
        (
            "The paper's Table 1 computes the AUC.",
            f"Without ties it is wrong by {abs(untied - plain.auc):.3f}, but a constant score "
            f"gets {constant:.0f}.",
            (untied, constant) == (plain.auc, 0.5),
            untied == plain.auc,
        ),
        (
            "The fitness takes finitely many values.",
            f"{half_pairs.size - off_grid:,} of {half_pairs.size:,} recorded values are whole "
            "numbers of half pairs.",
            off_grid == 0,
            False,
        ),
        (
            "Many different weights maximise the AUC.",
            "On Promoters, the test AUCs of runs with a training AUC of 1 have a standard "
            f"deviation of {promoters['run_sd'].mean():.2f} within a split.",
            promoters["run_sd"].min() > 0,
            False,
        ),
        (
            "Maximising the AUC gives the best score for every cost ratio.",
            f"Another run has a lower cost in {sum(beaten)} of {len(beaten)} cases.",
            not any(beaten),
            np.mean(beaten) < 0.5,
        ),
        (
            "Comparing runs separates important features from weak ones.",
            f"On saheart, {firm} of {weights.shape[1]} mean weights are over 3 standard "
            "deviations from 0.",
            0 < firm < weights.shape[1],
            False,
        ),
    )


def _seconds(model: RogerClassifier, n_rows: int) -> float:
    X = np.random.default_rng(0).normal(size=(n_rows, 10))
    started = time.thread_time()
    model.fit(X[:, 1:], X[:, 0] + X[:, 1] > 1)
    return time.thread_time() - started


def about_speed(n_splits: int = 3) -> pd.DataFrame:
    """The claims about computing time, measured now on the first splits of each dataset."""
    learners, runs = {"roger": sebag.roger(n_runs=1), "svm": sebag.svm()}, []
    short = sebag.roger(n_runs=1, max_evaluations=1000, random_state=0)
    _seconds(short, 1_000)  # The first fit loads compiled code.
    growth = _seconds(short, 100_000) / _seconds(short, 1_000)
    allowed = 100 * np.log(100_000) / np.log(1_000)
    for name, n_train in printed("sebag_table3")["train"].items():
        data = datasets.load(str(name))
        for numbered in enumerate(sebag.splits(data.y, n_train)[:n_splits]):
            rows, _ = sebag.run_split(data.X, data.y, learners, "standard", 0, numbered)
            runs += [row | {"dataset": name} for row in rows]
    spent = pd.DataFrame(runs).pivot_table("seconds", "dataset", "learner")
    faster, ratio = spent["roger"] < spent["svm"], spent["roger"].sum() / spent["svm"].sum()
    varies = spent.std() / spent.mean()
    return judged(
        (
            "ROGER needs a fraction of the SVM's time.",
            f"One run is faster on {faster.sum()} of {len(faster)} datasets. In total it takes "
            f"{ratio:.2f} times the SVM's time, and {sebag.N_RUNS} runs take "
            f"{sebag.N_RUNS * ratio:.1f} times.",
            faster.all(),
            ratio < 1,
        ),
        (
            "Its time varies much less.",
            f"The standard deviation over datasets is {varies['roger']:.0%} of the mean, "
            f"against {varies['svm']:.0%} for the SVM.",
            varies["roger"] < varies["svm"] / 2,
            varies["roger"] < varies["svm"],
        ),
        (
            "Its time grows as n log n.",
            f"100 times as many examples take {growth:.0f} times as long; n log n gives "
            f"{allowed:.0f}.",
            growth < 1.25 * allowed,
            growth < 2 * allowed,
        ),
    )
