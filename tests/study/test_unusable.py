import pickle

import numpy as np
import pandas as pd
import pytest

from tests.study.cohorts import kinds, notices, predictors, study, values_used

RNG = np.random.default_rng(0)
DAYS = pd.date_range("2024", periods=120)
WORDS = ["".join(letters) for letters in RNG.choice(list("bcdfg"), (120, 8))]

LEFT_OUT = {
    "PatientID": ("identifier", RNG.integers(10_000, 99_999, 120)),
    "US_Number": ("identifier", RNG.choice(10**5, 120, replace=False)),
    "sparse": ("identifier", RNG.choice(300, 120, replace=False)),
    "running": ("identifier", RNG.permutation(120) + 5000),
    "long": ("identifier", RNG.integers(10**9, 10**10, 120)),
    "long, repeated": ("identifier", 10**9 + 7_654_321 * (np.arange(120) % 30)),
    "code": ("identifier", [f"P{i // 5:04}" for i in range(120)]),
    "who": ("identifier", WORDS),
    "surname": ("identifier", WORDS[:24] * 5),
    "Subject ID": ("identifier", [f"S{i % 12:04}" for i in range(120)]),
    "Pt Name": ("identifier", WORDS[:20] * 6),
    "E-mail": ("identifier", [f"{word}@example.org" for word in WORDS[:20]] * 6),
    "Medical Record Number": ("identifier", 100_000 + 37 * np.arange(120) ** 2),
    "encounter_nbr": ("identifier", 100_000 + 37 * np.arange(120) ** 2),
    "zip": ("identifier", 10_001 + 37 * np.arange(120)),
    "cost centre id": ("identifier", 37 * np.arange(120)),
    "pressure": ("not_a_number", [f"{100 + i}/80" for i in range(120)]),
    "weight": ("not_a_number", [f"{50 + i} {'kg' if i % 2 else 'lb'}" for i in range(120)]),
    "iso": ("date", DAYS.strftime("%Y-%m-%d")),
    "dotted": ("date", DAYS.strftime("%d.%m.%Y %H:%M")),
    "few days": ("date", ["5 Jan 2024", "Feb 9, 2024"] * 60),
    "packed": ("date", DAYS.strftime("%Y%m%d")),
    "visit_date": ("date", 45_000 + 3 * np.arange(120)),
    "admit_dt": ("date", 45_000 + 3 * np.arange(120)),
    "date of first dose": ("date", 45_000 + 3 * np.arange(120)),
    "DOB": ("date", 9_000 + 200 * np.arange(120)),
    "day": ("date", DAYS.strftime("%Y%m%d")),
    "spelt": ("date", ["January 5, 2024", "March 2024", "Feb-24", "5. Januar 24"] * 30),
    "clock": ("date", ["1:40", "13:05", "9:30 am"] * 40),
    "story": ("free_text", [f"seen by {word} today" for word in WORDS]),
    "notes": ("free_text", [f"ask {word}" for word in WORDS[:4]] * 30),
    "town": ("many_levels", WORDS[:40] * 3),
    "one": ("constant", [4.5] * 119 + [None]),
    "ticked": ("constant", ["yes", ""] * 60),
    "nearly": ("rare_levels", ["no"] * 119 + ["yes"]),
    "nothing": ("empty", [None] * 120),
}
KEPT = {
    "lipid": RNG.integers(100, 400, 120),
    "PT": RNG.integers(10, 60, 120),
    "site_id": [1, 2, 3, 4] * 30,
    "platelets": RNG.integers(150_000, 450_000, 120),
    "sorted age": np.sort(RNG.integers(30, 80, 120)),
    "year": RNG.integers(2010, 2024, 120),
    "cost to date": 11_000 + 601 * np.arange(120),
    "days to ID": np.arange(120) % 50,
    "viral load": 10**7 + 600_007 * np.arange(120),
    "plt per litre": (150 + 2 * np.arange(120)) * 10**9,
    "rank": np.arange(120),
    "titre": ["1:10", "1:20", "1:40", "1:80"] * 30,
    "drug": ["Decadron 4", "Augmentin 625", "Januvia 100", "none"] * 30,
    "band": ["10-19", "20-29"] * 60,
    "work": ["skilled employee or official", "out of work"] * 60,
}


@pytest.mark.parametrize("name", LEFT_OUT)
def test_what_is_no_predictor_is_left_out_and_not_quoted(clinic, name):
    kind, values = LEFT_OUT[name]
    result = study(clinic.assign(**{name: values}, row=[0, *range(119)]), group="row")
    assert name not in predictors(result)
    assert [(notice.column, notice.kind) for notice in notices(result)] == [(name, kind)]
    # A pickle holds all that the result keeps, whether or not a report shows it.
    kept = pickle.dumps(result)
    assert not any(str(value).encode() in kept for value in values if len(str(value)) > 4)


def test_predictors_that_resemble_those_are_kept(clinic):
    assert set(KEPT) <= set(
        predictors(study(clinic.assign(**KEPT, row=[0, *range(119)]), group="row"))
    )


def test_patients_numbered_in_order_are_recognised_under_any_name(clinic):
    table = pd.concat([clinic] * 5).assign(pnr=np.arange(600) // 5)
    with pytest.raises(ValueError, match="--group pnr"):
        study(table[:-1])


def test_ages_in_order_are_not_patients_in_order(clinic):
    assert "Alter" in predictors(
        study(pd.concat([clinic] * 5).assign(Alter=np.arange(600) * 105 // 600))
    )


def test_a_label_that_only_one_group_has_is_never_named(clinic):
    table = clinic.assign(
        patient=np.arange(120) % 20,
        who=WORDS[:20] * 6,
        job=["astronaut", *["clerk"] * 10, *["nurse"] * 9] * 6,
    )
    result = study(table, group="patient")
    assert kinds(result, "who") == {"identifier"}
    assert list(values_used(result)["job"].cat.categories) == ["clerk", "nurse", "(other)"]
    assert "who" not in predictors(study(table, group="patient", categorical="who"))


@pytest.mark.parametrize("name", ["running", "visit_date", "surname"])
def test_a_column_that_was_checked_is_used(clinic, name):
    assert name in predictors(study(clinic.assign(**{name: LEFT_OUT[name][1]}), keep=name))
