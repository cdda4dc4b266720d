import numpy as np
import pandas as pd
import pytest

from roclib.study import read_plain_table

CLEAN = "age,ldl,drug,health\n52,5.73,None,bad\n63,,statin,good\n46,-0.5,,good\n"
NAMES = ["age", "ldl", "drug", "health"]
EXPECTED = pd.DataFrame(
    {
        "age": [52, 63, 46],
        "ldl": [5.73, np.nan, -0.5],
        "drug": pd.Categorical(["None", "statin", None]),
        "health": pd.Categorical(["bad", "good", "good"]),
    }
)


@pytest.fixture
def read(tmp_path):
    def read(content, **options):
        path = tmp_path / "table.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_plain_table(path, **options)

    return read


FORMS = {
    "clean": CLEAN,
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "spaces": CLEAN.replace(",,", ",NA,").replace(",", "  "),
    "decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "padded": CLEAN.replace(",", " , "),
    "quoted": CLEAN.replace("52", '"52"').replace("bad", '"bad"'),
    "empty rows": "\n" + CLEAN.replace("bad\n", "bad\n,,,\n\n"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "title": "Patients\n" + CLEAN,
    "padded title": "Patients,,,\n" + CLEAN,
    "utf-16": CLEAN.encode("utf-16"),
    "question marks": CLEAN.replace(",,", ",?,"),
}


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_common_forms_give_the_clean_table(read, content):
    pd.testing.assert_frame_equal(read(content), EXPECTED)


def test_a_file_without_a_header_keeps_its_first_row(read):
    pd.testing.assert_frame_equal(read(CLEAN.split("\n", 1)[1], names=NAMES), EXPECTED)


def test_a_header_wins_over_names(read):
    pd.testing.assert_frame_equal(read(CLEAN, names=list("abcd")), EXPECTED)


@pytest.mark.parametrize(
    ("content", "cause"),
    [("1,2\n3,5\n", "holds numbers"), ("5,2,7\n3,4,1\n", "3 columns, where 2")],
)
def test_names_do_not_cover_up_a_doubtful_file(read, content, cause):
    with pytest.raises(ValueError, match=cause):
        read(content, names=["a", "b"])


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        (CLEAN.split("\n", 1)[1], "first line holds numbers"),
        (CLEAN + "50,1.0\n", "fewer cells than the header: 1 row, starting at row 5"),
        (CLEAN + "50,1,0,None,bad\n", "Row 5 has 5 cells"),
        (CLEAN + CLEAN, "repeated names: 1 row, starting at row 5"),
        (CLEAN.replace("ldl", "age"), "'age' is repeated"),
        (CLEAN.replace("age", ""), "Column 1 has no name"),
        (CLEAN.replace("-0.5", "<0.5"), "'ldl' has '<0.5' in row 4"),
        (CLEAN.replace("63", "unknown"), "'age' has 'unknown' in row 3"),
        (CLEAN.replace("63", "inf"), "'age' has 'inf' in row 3"),
        ("weight,sex\n70 kg,m\n81 kg,f\n", "'weight' has '70 kg'"),
        ("a;b\n1,234;7\n5,678;8\n", "'a' has '1,234'"),
        ("a;b\n1,5;1.234\n2,5;8\n", "decimal mark of 'b'"),
    ],
)
def test_what_could_be_misread_is_refused(read, content, cause):
    with pytest.raises(ValueError, match=cause) as refusal:
        read(content)
    assert " --" not in str(refusal.value)


def test_capitals_make_no_new_label(read):
    assert read(CLEAN.replace("statin", "NONE"))["drug"].nunique() == 1


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(ValueError, match=r"absent\.csv"):
        read_plain_table(tmp_path / "absent.csv")
