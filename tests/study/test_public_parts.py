"""The arguments of `read_plain_table`, which can be used without a study."""

import pandas as pd
import pytest

from roclib.study import read_plain_table


def test_a_plain_table_takes_names_from_an_index(text_file):
    table = read_plain_table(text_file("1,a\n2,b\n"), names=pd.Index(["dose", "arm"]))
    assert table.to_dict("list") == {"dose": [1, 2], "arm": ["a", "b"]}


@pytest.mark.parametrize("names", ["ab", [], [1, 2], 2])
def test_names_must_be_a_list_of_strings(text_file, names):
    with pytest.raises(ValueError, match="names must be a list of strings"):
        read_plain_table(text_file("1,a\n2,b\n"), names=names)


def test_a_plain_table_is_a_file():
    with pytest.raises(ValueError, match="needs the path of a file, not DataFrame"):
        read_plain_table(pd.DataFrame({"dose": [1]}))
