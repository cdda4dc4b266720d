"""The comparisons that the README, the front page and the page of advice quote."""

import pandas as pd

from rocbook.benchmark import compare
from rocbook.benchmark.methods import LOGISTIC, PAPER_ROGER, RECOMMENDED_ROGER
from rocbook.experiments.balancing import BALANCED, BALANCING, STANDARD
from rocbook.experiments.corruption import CLEAN, CORRUPTION, TRAINING_OUTLIERS, WRONG_LABELS
from rocbook.experiments.features import BOOSTING, FEATURES
from rocbook.experiments.losses import LEARNING_CURVES, LOSSES
from rocbook.experiments.optimisers import CMA_ES, OPTIMISERS, STRATEGY
from rocbook.experiments.partial_auc import PARTIAL_AUC
from rocbook.experiments.scorecards import (
    FASTERRISK,
    FASTERRISK_CARDS,
    LASSO,
    SCORECARD,
    SCORECARDS,
)
from rocbook.replication.verdicts import Difference


def headlines() -> dict[str, Difference]:
    """Each headline difference across datasets, from the stored results."""
    losses, features, partial = LOSSES.stored(), FEATURES.stored(), PARTIAL_AUC.stored()
    few_rows = LEARNING_CURVES.stored().query("rows_per_weight == 5")
    searches = OPTIMISERS.stored().query("evaluations == 10_000")
    corrupted = dict(list(CORRUPTION.stored().groupby("condition")))
    outliers, clipped = corrupted[TRAINING_OUTLIERS], "Logistic, clipped"
    by_model = dict(list(BALANCING.stored().groupby("model")))
    cards = pd.concat([SCORECARDS.stored(), FASTERRISK_CARDS.stored()]).query("n_items == 5")
    return {
        "roger": compare(losses, RECOMMENDED_ROGER, LOGISTIC),
        "paper's roger": compare(losses, PAPER_ROGER, LOGISTIC),
        "few rows": compare(few_rows, PAPER_ROGER, LOGISTIC),
        "few rows, recommended": compare(few_rows, RECOMMENDED_ROGER, LOGISTIC),
        "cma-es": compare(searches, CMA_ES, STRATEGY),
        "boosting": compare(features, BOOSTING, "Logistic, linear"),
        "kernel": compare(features, "Logistic, kernel", "Logistic, linear"),
        "roger, kernel": compare(features, "ROGER, kernel", "Logistic, kernel"),
        "outliers": compare(outliers, RECOMMENDED_ROGER, LOGISTIC),
        "clipping": compare(outliers, clipped, LOGISTIC),
        "roger against clipping": compare(outliers, RECOMMENDED_ROGER, clipped),
        "clipping clean data": compare(corrupted[CLEAN], clipped, LOGISTIC),
        "wrong labels": compare(corrupted[WRONG_LABELS], RECOMMENDED_ROGER, LOGISTIC),
        "partial": compare(partial, "Partial ROGER", LOGISTIC, "partial"),
        "partial, boosting": compare(partial, BOOSTING, LOGISTIC, "partial"),
        "weighted logistic": compare(by_model["logistic"], BALANCED, STANDARD),
        "weighted network": compare(by_model["8 nodes"], BALANCED, STANDARD),
        "weighted small network": compare(by_model["2 nodes"], BALANCED, STANDARD),
        "card": compare(pd.concat([cards, losses]), SCORECARD, LOGISTIC),
        "card against fasterrisk": compare(cards, SCORECARD, FASTERRISK),
        "card against lasso": compare(cards, SCORECARD, LASSO),
    }
