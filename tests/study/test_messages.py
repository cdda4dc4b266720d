import pickle

import pytest

from roclib.study._messages import ReadingError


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
