"""Made-up cohorts, built without the reader so that the statistics are tested alone."""

import numpy as np
import pandas as pd

from roclib import RiskModel
from roclib.study.columns._cohort import Cohort, ColumnReport
from roclib.study.columns._column import MissingCodes
from roclib.study.columns._outcome import Labels
from roclib.study.columns._rules import ColumnRule
from roclib.study.model._model_file import SavedModel
from roclib.study.model._scorer import Calibrator, Scorer
from roclib.study.read import _table


def clinic(rows, seed=0):
    """Mixed columns with gaps, and an outcome that age, crp and smoking raise."""
    rng = np.random.default_rng(seed)
    X = pd.DataFrame(
        {
            "age": rng.normal(60, 10, rows).round(),
            "crp": rng.lognormal(1, 0.7, rows).round(2),
            "noise": rng.normal(5000, 300, rows).round(1),
            "smoking": pd.Categorical(rng.choice(["never", "former", "current"], rows)),
            "sex": pd.Categorical(rng.choice(["F", "M"], rows)),
        }
    )
    log_odds = (X["age"] - 60) / 10 + 0.15 * X["crp"] + 1.2 * (X["smoking"] == "current") - 2.2
    y = rng.logistic(size=rows) < log_odds.to_numpy()
    for name, share in ("age", 0.02), ("crp", 0.15), ("smoking", 0.1):
        X[name] = X[name].mask(rng.random(rows) < share)
    return X, y


def cohort_of(X, y, groups=None):
    X = pd.DataFrame(X).rename(columns=str)
    rules = tuple(
        ColumnRule(name, "categorical", tuple(column.cat.categories))
        if column.dtype == "category"
        else ColumnRule(name, "numeric")
        for name, column in X.items()
    )
    return Cohort(
        compared={},
        subgroups={},
        rows=pd.Series(X.index + 1),
        encoding=None,
        X=X,
        y=np.asarray(y),
        groups=groups,
        target="outcome",
        labels=Labels(("Event",)),
        codes=MissingCodes((), {}),
        keep=(),
        lower_is_worse=(),
        group=None if groups is None else "patient",
        rules=rules,
        columns=tuple(ColumnReport(rule.name, rule.kind) for rule in rules),
        rows_read=len(X),
        rows_left_out={},
        notices=(),
    )


def read_table(source, wanted=(), **options):
    return _table.read_table(source, wanted, _table.Reading(**options))


def model_with(*rules):
    """A model that reads its columns by these rules, and gives every row the same risk."""
    return RiskModel(
        SavedModel(
            kind="logistic",
            target="outcome",
            labels=Labels(("Event",)),
            group=None,
            rules=rules,
            unused_predictors=(),
            scorer=Scorer((), None, np.zeros((1, 1))),
            calibrator=Calibrator(1, 0),
            threshold=0,
            training=None,
            notices=(),
        )
    )


def read_new_rows(table, rules):
    return model_with(*rules)._scored(table, (), _table.Reading())


def worked_by_hand(formula, X):
    """Each row's sum of the formula's intercept and terms."""
    total = formula.intercept
    for term in formula.terms:
        column = X[term.column]
        if term.kind == "number":
            total += term.weight * column.fillna(term.fill)
        else:
            total += term.weight * (column == term.level if term.kind == "level" else column.isna())
    return total
