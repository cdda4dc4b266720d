"""The verdicts on what Sebag et al. say in words, and on the sizes in their Table 3."""

import time
from dataclasses import replace

import numpy as np
import pandas as pd

from rocbook.experiments import table3
from rocbook.replication import cohorts, sebag
from rocbook.replication.claims import Claim, table, verdict
from rocbook.replication.preparation import prepare
from rocbook.replication.printed import printed
from rocbook.replication.verdicts import BETTER, WORSE
from roclib import RogerClassifier, auc, datasets, roc_curve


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
    return statement, evidence, verdict(holds.mean() >= 0.75, in_part=holds.mean() >= 0.5)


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
    claims = [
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
                verdict(gaps[name].result() == result),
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
            verdict((wins > losses).all(), in_part=(wins > losses).any()),
        ),
        (
            "Relative to the SVM, ROGER does worst where there are most weights.",
            f"It is furthest behind the SVM on {paper['title'].to_dict()[worst]}.",
            verdict(worst == paper["linear_attributes"].idxmax()),
        ),
    ]
    return table(claims)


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
    steps = 2 * y.sum() * (~y).sum()  # A tie counts one half, so each pair has two steps.
    on_grid = abs(steps * model.history_ - np.round(steps * model.history_)) < 1e-6

    rows = table3.TABLE3.stored()
    promoters = rows.query("dataset == 'promoters' and method == 'roger' and train_auc == 1")
    is_exact = untied == plain.auc
    claims = [
        (
            "A ROC curve does not depend on the ratio of the classes.",
            f"The curve {'is unchanged' if moved < 1e-12 else 'changes'} when each negative is "
            "counted 100 times.",
            verdict(moved < 1e-12),
        ),
        (
            "The paper's Table 1 computes the AUC.",
            f"It is {'exact' if is_exact else 'wrong'} without ties. It gives a constant score "
            f"an AUC of {constant:g}, where 0.5 is correct.",
            verdict(is_exact and constant == 0.5, in_part=is_exact),
        ),
        (
            "The fitness takes finitely many values.",
            f"With {steps // 2:,} pairs, {on_grid.mean():.0%} of the recorded values are "
            f"multiples of 1/{steps:,}.",
            verdict(on_grid.all()),
        ),
        (
            "Many different weights maximise the AUC.",
            "On Promoters, the test AUCs of runs with a training AUC of 1 have a standard "
            f"deviation of {promoters['run_sd'].mean():.2f} within a split.",
            verdict(promoters["run_sd"].min() > 0),
        ),
        (
            "Maximising the AUC gives optimal classifiers for various cost ratios.",
            f"Another run has a lower cost in {sum(beaten)} of {len(beaten)} cases.",
            verdict(not any(beaten), in_part=np.mean(beaten) < 0.5),
        ),
        _finds_important_features(),
    ]
    return table(claims)


def _finds_important_features() -> Claim:
    """Shuffled copies of the features are known to be irrelevant, so none should look important."""
    cohort = cohorts.load("saheart")
    copies = cohort.X.sample(frac=1, random_state=0).set_axis(cohort.X.index)
    widened = replace(cohort, X=cohort.X.join(copies.add_prefix("shuffled ")))
    weights = cohorts.profiles(widened, n_jobs=1).weights
    important = weights.mean().abs() > 3 * weights.std()
    is_copy = important.index.str.startswith("shuffled ")
    real, shuffled = important[~is_copy].sum(), important[is_copy].sum()
    return (
        "Comparing runs separates important features from weak ones.",
        f"Of {is_copy.sum()} real columns, {real} look important. So do {shuffled} of their "
        "shuffled copies.",
        verdict(real > 0 and shuffled == 0, in_part=real > shuffled),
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
    claims = [
        (
            "ROGER needs a fraction of the SVM's time.",
            f"One run is faster on {faster.sum()} of {len(faster)} datasets. Over all datasets, "
            f"ROGER's time divided by the SVM's is {ratio:.2f} for one run, and "
            f"{sebag.N_RUNS * ratio:.1f} for all {sebag.N_RUNS}.",
            verdict(sebag.N_RUNS * ratio < 1, in_part=ratio < 1),
        ),
        (
            "Its time varies much less.",
            f"The standard deviation over datasets is {varies['roger']:.0%} of the mean, "
            f"against {varies['svm']:.0%} for the SVM.",
            verdict(varies["roger"] < varies["svm"] / 2, in_part=varies["roger"] < varies["svm"]),
        ),
        (
            "Its time grows no faster than n log n.",
            f"100 times as many examples take {growth:.0f} times as long; n log n gives "
            f"{allowed:.0f}.",
            verdict(growth < 1.25 * allowed, in_part=growth < 2 * allowed),
        ),
    ]
    return table(claims)
