"""Columns named as predictors, as existing scores and as subgroups."""

import numpy as np
import pytest


def test_only_the_named_predictors_are_used(prepare, clinic):
    cohort = prepare(clinic, predictors=["SEX", "age"])
    assert list(cohort.X) == ["age", "sex"]
    assert cohort.columns[1].reason == "not named by --predictors"


def test_scores_subgroups_and_row_numbers_follow_the_kept_rows(prepare, clinic, text_file):
    table = clinic.assign(old=(clinic["outcome"] == "Event") + 0.5)
    table.loc[1, "outcome"], table.loc[2, "old"], table.loc[3, "sex"] = None, 999, None
    path = text_file("Ward 3\n" + table.to_csv(index=False, sep=";", decimal=","))
    cohort = prepare(path, compare="old", subgroup=["sex"], missing="old=999")
    assert list(cohort.X) == ["age", "crp", "sex"]
    assert [notice.kind for notice in cohort.notices] == ["declared_missing"]  # Not a leak.
    np.testing.assert_equal(cohort.compared["old"][:3], [1.5, np.nan, 1.5])
    assert cohort.subgroups["sex"][:3].tolist() == [*clinic["sex"][[0, 2]], None]
    assert cohort.rows.tolist() == [3, *range(5, 123)]
    assert prepare(table, exclude="old").rows.tolist() == [1, *range(3, 121)]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"predictors": "agee"}, "--predictors .* Did you mean 'age'"),
        ({"predictors": "age", "exclude": "age"}, "--predictors .* named by --exclude"),
        ({"predictors": "age", "compare": "age"}, "--predictors .* named by --compare"),
        ({"predictors": "outcome"}, "--predictors .* the target"),
        ({"exclude": "outcome"}, "cannot be excluded"),
        ({"compare": "cpr"}, "--compare .* Did you mean 'crp'"),
        ({"compare": "sex"}, "does not hold numbers"),
        ({"compare": "partial"}, "with and without the event"),
        ({"compare": "outcome"}, "cannot also be"),
        ({"compare": "age", "group": "age"}, "both the group"),
        ({"compare": "age", "categorical": "age"}, "--compare needs numbers"),
        ({"subgroup": "outcome"}, "cannot also be"),
        ({"subgroup": "age"}, "different values.* age bands"),
    ],
)
def test_a_column_that_cannot_have_its_role_is_refused(prepare, clinic, options, cause):
    with pytest.raises(ValueError, match=cause):
        prepare(clinic.assign(partial=[1, None, None] * 40), **options)
