"""The baseline that the book recommends."""

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from roclib import auc, calibration, datasets
from roclib.utils import held_out_auc, tuned_logistic


@pytest.mark.parametrize("name", ["saheart", "yeast"])
def test_its_risks_are_calibrated_where_tuning_by_the_auc_fails(name):
    data, slopes = datasets.load(name), []
    for seed in range(8):
        X, X_new, y, y_new = train_test_split(
            pd.get_dummies(data.X), data.y, test_size=0.5, stratify=data.y, random_state=seed
        )
        models = tuned_logistic(), tuned_logistic(scoring=held_out_auc)
        fits = (make_pipeline(StandardScaler(), model).fit(X, y) for model in models)
        slopes.append([calibration(y_new, fit.predict_proba(X_new)[:, 1]).slope for fit in fits])
    by_log_loss, by_auc = np.transpose(slopes)
    assert 0.5 < by_log_loss.min() < by_log_loss.max() < 2 < 4 < by_auc.max()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("dtype", [str, object])
@pytest.mark.parametrize("scoring", ["neg_log_loss", held_out_auc])
def test_labels_may_be_text(sample, scoring, dtype):
    X, y = sample
    labels = np.where(y, "yes", "no").astype(dtype)
    model, expected = (tuned_logistic(scoring=scoring).fit(X, given) for given in (labels, y))
    np.testing.assert_allclose(model.predict_proba(X), expected.predict_proba(X))
    assert held_out_auc(model, X, labels) == auc(y, model.decision_function(X))
