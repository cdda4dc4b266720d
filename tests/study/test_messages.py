import pickle

import pytest

from roclib.study._messages import Notice, ReadingError, WarningKind
from roclib.study.report._summary import alerts


@pytest.mark.parametrize(
    ("advice", "whole", "without_option"),
    [
        ({"remedy": "Fix it", "option": "give --x"}, "Bad. Fix it, or give --x.", "Bad. Fix it."),
        ({"option": "give --x"}, "Bad. Give --x.", "Bad."),
        ({"remedy": "Fix it"}, "Bad. Fix it.", "Bad. Fix it."),
    ],
)
def test_an_error_keeps_its_option_apart(advice, whole, without_option):
    made = ReadingError("Bad.", **advice)
    for error in made, pickle.loads(pickle.dumps(made)):
        assert (str(error), error.without_option()) == (whole, without_option)


def test_a_notice_survives_pickling():
    notice = Notice("id", WarningKind.IDENTIFIER, "Found.", "Act.", suggests_group=True)
    assert pickle.loads(pickle.dumps(notice)) == notice
    assert notice.message == "Found. Act."


@pytest.mark.parametrize(("rows_per_patient", "count"), [(1, 0), (2, 1)])
def test_the_alert_about_groups_ignores_a_flag_in_a_name(clinic, prepare, rows_per_patient, count):
    clinic["--group id"] = [f"P{row // rows_per_patient:04}" for row in range(len(clinic))]
    notices = prepare(clinic).notices
    assert [notice.kind for notice in notices] == [WarningKind.IDENTIFIER]
    assert len(list(alerts(notices))) == count
