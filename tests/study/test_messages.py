import pickle
import re

import pytest

from roclib.study import read_plain_table
from tests.study.cohorts import column_rule, model_with


@pytest.mark.parametrize(
    ("content", "advice", "without_option"),
    [
        (
            "x,y\n1,2\n1,2,3\n",
            "with a separator, or give --header-row or --separator.",
            "with a separator.",
        ),
        ("x;y\n1.234;2\n", "thousands. Give --decimal '.' or --decimal ','.", "thousands."),
        (
            "x;y\n1,234;2\n2.5;2\n3,5;2\n",
            "thousands. Write all its numbers in one way.",
            "thousands. Write all its numbers in one way.",
        ),
    ],
    ids=["remedy and option", "option", "remedy"],
)
def test_an_error_suggests_an_option_only_to_a_caller_that_has_it(
    text_file, content, advice, without_option
):
    path = text_file(content)
    with pytest.raises(ValueError, match=re.escape(advice) + "$") as refusal:
        model_with(column_rule("x")).score(path)
    assert str(pickle.loads(pickle.dumps(refusal.value))) == str(refusal.value)
    with pytest.raises(ValueError, match=re.escape(without_option) + "$"):
        read_plain_table(path)
