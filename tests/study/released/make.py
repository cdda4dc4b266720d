"""How the files beside this one were made. It is a record: see README.md."""

import json
import pickle
import sys
import tempfile
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from roclib import run_study

STUDIES = {
    "roger": {"group": "patient", "sensitivity": 0.7, "impact": ["age", "smoking"]},
    # Without a group, the repeated identifier asks for one.
    "mlp": {"cost_ratio": 2},
    "logistic": {"group": "patient", "exclude": "icu_days", "missing": "age=999"},
}


def clinic(rows=80):
    rng, row = np.random.default_rng(0), np.arange(rows)
    event = row // 2 % 3 == 0
    return pd.DataFrame(
        {
            "patient": [f"P{number // 2:03}" for number in row],
            "record_id": row + 1000,
            "age": np.where(row % 20 == 7, 999, (rng.normal(60, 9, rows) + 8 * event).round()),
            "crp": np.where(row % 7 == 0, np.nan, (rng.gamma(2, 1, rows) + event).round(1)),
            "smoking": rng.choice(["never", "former", "current"], rows),
            "icu_days": event * rng.integers(1, 9, rows),
            "outcome": np.where(event, "Event", "No event"),
        }
    )


def main(folder):
    table = clinic()
    table.head(12).to_csv(folder / "rows.csv", index=False)
    for name, options in STUDIES.items():
        result = run_study(table, target="outcome", positive="Event", model=name, **options)
        with warnings.catch_warnings(action="ignore"), tempfile.TemporaryDirectory() as saved:
            scored = result.model.score(folder / "rows.csv")
            result.save(saved)
            expected = {
                "model_text": repr(result.model),
                "study_text": repr(result),
                "scores": scored[["score", "risk", "flag"]].to_dict("list"),
                "model.json": json.loads(Path(saved, "model.json").read_bytes()),
                "results.json": json.loads(Path(saved, "results.json").read_bytes()),
            }
        (folder / f"{name}.json").write_text(json.dumps(expected) + "\n", "utf-8")
        (folder / f"{name}_model.pickle").write_bytes(pickle.dumps(result.model))
        (folder / f"{name}_study.pickle").write_bytes(pickle.dumps(result))
    frames = result._cohort.X.head(2), result._evaluation.profiles.weights.head(2)
    (folder / "pandas.pickle").write_bytes(pickle.dumps(frames))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
