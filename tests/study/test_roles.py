"""Columns named as predictors, as existing scores and as subgroups."""

import pytest

from tests.study.cohorts import notices, predictors, study


def test_only_the_named_predictors_are_used(clinic):
    result = study(clinic, predictors=["SEX", "age"])
    assert predictors(result) == ["age", "sex"]
    assert result.to_dict()["columns"]["crp"]["reason"] == "not named by --predictors"


def test_scores_subgroups_and_row_numbers_follow_the_kept_rows(clinic, text_file):
    table = clinic.assign(old=(clinic["outcome"] == "Event") + 0.5)
    table.loc[1, "outcome"], table.loc[2, "old"], table.loc[3:14, "sex"] = None, 999, None
    path = text_file("Ward 3\n" + table.to_csv(index=False, sep=";", decimal=","))
    result = study(path, compare="old", subgroup=["sex"], missing="old=999")
    assert predictors(result) == ["age", "crp", "sex"]
    assert [notice.kind for notice in notices(result)] == ["declared_missing"]  # Not a leak.
    found, kept = result.to_dict(), table.drop(index=1).fillna({"sex": ""})
    assert [(old["rows"], old["events"], old["auc"]) for old in found["compared"]] == [(118, 40, 1)]
    assert {s["label"] or "": (s["rows"], s["events"]) for s in found["subgroups"]} == {
        sex: (len(rows), (rows["outcome"] == "Event").sum()) for sex, rows in kept.groupby("sex")
    }
    assert result.predictions["row"].tolist() == [3, *range(5, 123)]
    assert study(table, exclude="old").predictions["row"].tolist() == [1, *range(3, 121)]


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
def test_a_column_that_cannot_have_its_role_is_refused(clinic, options, cause):
    with pytest.raises(ValueError, match=cause):
        study(clinic.assign(partial=[1, None, None] * 40), **options)
