import zipfile

import pandas as pd
import pytest

from tests.study.cohorts import (
    column_rule,
    file_notices,
    model_with,
    notices,
    predictors,
    read_cells,
    score_quietly,
    study,
    values_used,
)

CLEAN = "âge,drug,outcome\n52,None,yes\n63,,no\n46,statin,no\n"
ROWS = [line.split(",") for line in CLEAN.splitlines()]
COLUMNS = {
    "âge": [52, 63, 46],
    "drug": ["None", "", "statin"],
    "outcome": ["yes", "no", "no"],
}


# A workbook keeps the type of each cell, and these were saved as text.
SHEET_COLUMNS = COLUMNS | {"âge": ["52", "63", "46"]}

FORMS = {
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "utf-8 mark": CLEAN.encode("utf-8-sig"),
    "utf-16": CLEAN.encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "title": "Ward 3, 2024\n\n" + CLEAN,
    "title with commas": "Export, by ward, sex, and age\n" + CLEAN.replace(",", ";"),
    "title that is a name": "Outcome,,\n" + CLEAN,
    "details above": "Exported:,2024-01-31\nTarget:,outcome\n" + CLEAN,
    "band of headings": "Baseline,,Follow-up\n" + CLEAN,
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "empty rows": "\n" + CLEAN.replace("yes\n", "yes\n,,\n \n") + ",,\n",
    "empty columns": "".join(f",{line},\n" for line in CLEAN.splitlines()),
    "trailing separators": CLEAN.replace("yes", "yes,").replace("no\n", "no,\n"),
    "spaces in names": CLEAN.replace("drug", " drug\u00a0"),
}


@pytest.mark.parametrize("content", FORMS.values(), ids=FORMS)
def test_every_form_gives_the_clean_table(text_file, content):
    assert read_cells(text_file(content)) == COLUMNS
    is_utf_8 = content not in (FORMS["utf-16"], FORMS["windows-1252"])
    assert list(file_notices(text_file(content))) == ["encoding"] * (not is_utf_8)


@pytest.mark.parametrize(
    "footer",
    [
        "Total,,1",
        "Mean,,0.3\nMin,,0\nMax,,1",
        "\nSource: the ward",
        "Rows:,3,",
        ",Total,1",
        CLEAN[:16],
    ],
)
def test_totals_notes_and_repeated_names_are_skipped_and_reported(text_file, footer):
    path = text_file(CLEAN + footer)
    assert read_cells(path) == COLUMNS
    assert list(file_notices(path)) == ["skipped_rows"]


@pytest.mark.parametrize(
    ("content", "wanted"),
    [
        ("hip,age\nPartial,70\nTotal,65\n", ["hip", "age"]),
        ("hip,age\nTotal,70\nTotal,65\n", ["age"]),
        ("name,age\nAnn,70\nMax,65\n", ["age"]),
        ("id,age\nP1,70\nP2,\n", ["age"]),
        ("sex,age\nF,70\nM,\n", ["sex", "age"]),
    ],
)
def test_a_last_patient_is_not_taken_for_a_footer(text_file, content, wanted):
    assert len(read_cells(text_file(content), wanted)["age"]) == 2


def test_a_label_is_not_taken_for_the_header(text_file):
    with pytest.raises(ValueError, match="lacks 1 column that the model needs: 'statin'"):
        read_cells(text_file(CLEAN), ["statin"])


def test_options_settle_the_header_and_the_encoding(text_file):
    path = text_file("a,b,outcome\n\n" + CLEAN.replace("âge", "возраст"), "cp1251")
    assert list(read_cells(path, header_row=3, encoding="cp1251")) == ["возраст", "drug", "outcome"]


def test_a_short_row_is_padded_and_an_unnamed_column_is_not_used(text_file, clinic):
    text = clinic.assign(last=["a", "b"] * 60).to_csv()
    result = study(text_file(text.replace(",b\n", "\n", 1)))
    assert predictors(result) == ["age", "crp", "sex", "last"]
    assert values_used(result)["last"].isna().tolist() == [False, True, *[False] * 118]
    assert [notice.kind for notice in notices(result)] == ["short_rows", "unnamed"]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        ("", {}, "empty"),
        ("a,outcome\n", {}, "no rows of data"),
        ("5,2,1\n3,4,0\n", {}, "numbers, not names"),
        (CLEAN + "1,5,None,no\n", {}, "Row 5 has 4 cells"),
        ("outcome,a,b\nno,1,\nno,2,3\nno,1,5,\n", {}, "Row 4 has 4 cells"),
        (CLEAN.replace("None", '"None'), {}, "Line 2 has a stray quotation mark"),
        (CLEAN.replace("drug", "Outcome "), {}, "'Outcome' is repeated"),
        (b"\x89PNG\0\0", {}, "neither a workbook nor text"),
        (CLEAN.encode("utf-16-le"), {}, "--encoding"),
        (b"PK\x03\x04 cut short", {}, "damaged"),
        (b"\xd0\xcf\x11\xe0", {}, "damaged, has a password"),
        (CLEAN, {"encoding": "klingon"}, "not a known encoding"),
        (CLEAN, {"header_row": 9}, "that row is empty"),
        (CLEAN, {"header_row": 0}, "at least 1"),
        (CLEAN, {"sheet": "Data"}, "--sheet is for workbooks"),
    ],
)
def test_a_broken_file_is_refused_in_one_line(text_file, content, options, cause):
    with pytest.raises(ValueError, match=cause) as refusal:
        read_cells(text_file(content), **options)
    assert "\n" not in str(refusal.value)


def test_what_is_no_table_is_refused(tmp_path):
    for source, cause in [
        (tmp_path / "absent.csv", r"absent\.csv"),
        (tmp_path, "Cannot read"),
        ([[1, 2]], "DataFrame or a path"),
        (pd.DataFrame(), "empty"),
        (pd.DataFrame([[1, 2]], columns=["outcome", "outcome"]), "repeated"),
    ]:
        with pytest.raises(ValueError, match=cause):
            read_cells(source)


@pytest.mark.parametrize(
    ("limit", "value", "cause"),
    [
        ("MAX_FILE_BYTES", 20, "The file is over"),
        ("MAX_ROWS", 2, "2 rows"),
        ("MAX_COLUMNS", 2, "2 columns"),
        ("MAX_CELLS", 8, "8 cells"),
    ],
)
def test_a_limit_is_met_before_the_rest_is_parsed(
    text_file, workbook, set_limit, limit, value, cause
):
    set_limit(limit, value)
    set_limit("HEADER_SEARCH", 1)
    set_limit("LONGEST_FOOTER", 0)
    for path in text_file(CLEAN + '"a stray mark'), workbook(data=ROWS):
        with pytest.raises(ValueError, match=cause):
            read_cells(path)


def test_what_a_quoted_cell_holds_counts_towards_no_limit(text_file, set_limit):
    set_limit("MAX_ROWS", 4)
    set_limit("MAX_CELLS", 12)
    assert read_cells(text_file(CLEAN.replace("None", '"a,\nb"')))["drug"][0] == "a,\nb"


def test_a_workbook_is_not_unpacked_past_its_limit(workbook, set_limit):
    path = workbook(data=ROWS)
    set_limit("MAX_UNPACKED_BYTES", path.stat().st_size)
    with pytest.raises(ValueError, match="Unpacked, the workbook is over"):
        read_cells(path)


def test_a_merged_title_and_an_offset_do_not_matter(workbook):
    rows = [["Ward 3"], [], *([None, *row] for row in ROWS)]
    assert (
        read_cells(workbook(lambda book: book["data"].merge_cells("A1:D1"), data=rows))
        == SHEET_COLUMNS
    )


def test_the_sheet_with_the_columns_is_found(workbook):
    glossary = [["name", "meaning"], ["drug", "what was given"], ["outcome", "what happened"]]
    path = workbook(glossary=glossary, blank=[], data=ROWS)
    assert read_cells(path) == SHEET_COLUMNS
    assert "'data'" in file_notices(path)["sheet"]


def test_a_choice_of_sheets_is_left_to_the_user(workbook):
    path = workbook(first=ROWS[:2], second=ROWS)
    with pytest.raises(ValueError, match="--sheet: 'first', 'second'"):
        read_cells(path)
    with pytest.raises(ValueError, match="The sheets are 'first', 'second'"):
        read_cells(path, sheet=0)
    assert (
        read_cells(path, sheet="Second")
        == read_cells(path, sheet=2)
        == read_cells(path, sheet="2")
        == SHEET_COLUMNS
    )


def test_a_hidden_sheet_is_no_candidate(workbook):
    def hide(book):
        book["old"].sheet_state = "hidden"

    assert read_cells(workbook(hide, data=ROWS, old=ROWS[:2])) == SHEET_COLUMNS


def rewritten(path, *changes):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    sheet = parts["xl/worksheets/sheet1.xml"].decode().replace(" />", "/>")
    sheet = sheet.replace("<v></v>", "<v/>")
    for old, new in changes:
        assert old in sheet
        sheet = sheet.replace(old, new)
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in (parts | {"xl/worksheets/sheet1.xml": sheet}).items():
            archive.writestr(name, part)
    return path


def test_a_formula_gives_its_stored_value(workbook):
    path = rewritten(
        workbook(data=[["a", "outcome"], [1, "no"], ["=1+1", "yes"], ['=""', "no"], [4, "no"]]),
        ("1+1</f><v/>", "1+1</f><v>2</v>"),
        ('<c r="A4">', '<c r="A4" t="str">'),
    )
    scored = score_quietly(model_with(column_rule("a")), path)
    assert scored["a"].fillna(-1).tolist() == [1, 2, -1, 4]


def test_a_wrong_stated_size_loses_no_row(workbook):
    assert (
        read_cells(rewritten(workbook(data=ROWS), ('ref="A1:C4"', 'ref="A1:B2"'))) == SHEET_COLUMNS
    )


def test_a_damaged_sheet_is_refused(workbook):
    with pytest.raises(ValueError, match="damaged"):
        read_cells(rewritten(workbook(data=ROWS), ("</sheetData>", "")))
