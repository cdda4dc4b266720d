"""XLSX, XLS and ODS workbooks, with what python-calamine alone would pass over."""

import datetime
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest

from tests.study.cohorts import column_rule, file_notices, read_cells, score_command, study

SHEET, BOOK = "xl/worksheets/sheet1.xml", "xl/workbook.xml"
ROWS = [["a", "outcome"], [1, "no"], ["=A2-1", "yes"], ["#DIV/0!", "no"]]


def assert_is_a_formula(path, column):
    with pytest.raises(ValueError, match="a formula whose value the workbook does not store"):
        read_cells(path, ["outcome", column])


def edited(path, part, pattern, replacement):
    """Edit the XML of each part whose name begins with `part`."""
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name).decode() for name in archive.namelist()}
    new = {n: re.sub(pattern, replacement, t) for n, t in parts.items() if n.startswith(part)}
    assert parts | new != parts
    with zipfile.ZipFile(path, "w") as archive:
        for name, text in (parts | new).items():
            archive.writestr(name, text)
    return path


def test_values_keep_their_types(workbook):
    values = [7, 2.5, True, "0042", datetime.datetime(2024, 1, 31)]
    read = read_cells(workbook(data=[["a", "outcome"], *([value, "no"] for value in values)]))["a"]
    assert [(type(cell), cell) for cell in read] == [(type(value), value) for value in values]


def test_a_value_merged_down_belongs_to_each_row_that_has_data(workbook):
    def merge(book):
        for cells in "A1:A2", "B1:C1", "A3:A4", "A5:A6", "B5:B6", "C5:C6":
            book["data"].merge_cells(cells)

    rows = [["id", "Visit"], [None, "crp", "outcome"], ["P1", 1, "no"], [None, 2, "yes"]]
    assert read_cells(workbook(merge, data=[*rows, ["P2", 3, "no"], [], ["P3", 4, "no"]])) == {
        "id": ["P1", "P1", "P2", "P3"],
        "crp": [1, 2, 3, 4],
        "outcome": ["no", "yes", "no", "no"],
    }


def test_a_stored_zero_is_trusted_unless_the_workbook_asks_for_a_calculation(workbook):
    path = edited(workbook(data=ROWS), SHEET, r"<v ?/>|<v></v>", "<v>0</v>")
    assert_is_a_formula(path, "a")
    _, text = score_command(edited(path, BOOK, ' fullCalcOnLoad="1"', ""), [column_rule("a")])
    assert [line.split(",")[0] for line in text.splitlines()] == ["a", "1", "0", "#DIV/0!"]


@pytest.mark.parametrize(
    "edits",
    [
        [],
        [(SHEET, r' r="\w+"', "")],
        [(SHEET, r"<(/?)(\w)", r"<\1x:\2"), (SHEET, "xmlns=", "xmlns:x=")],
        [(SHEET, r"(<[fv]\b|</c>)", r"\n  \1")],
        [
            ("", r"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006", r"OOXML/\1"),
            ("", "OOXML", "purl.oclc.org/ooxml"),
        ],
    ],
    ids=["usual", "no references", "prefix", "indented", "strict"],
)
def test_errors_and_uncomputed_formulas_are_found_however_the_xml_is_written(workbook, edits):
    path = workbook(notes=[["none"]], data=ROWS)
    for part, *edit in edits:
        edited(path, part.replace("sheet1", "sheet2"), *edit)
    assert read_cells(path)["a"] == [1, "=A2-1", "#DIV/0!"]
    assert_is_a_formula(path, "a")


def test_an_escaped_line_end_makes_no_new_label(clinic, workbook):
    rows = [list(clinic), *clinic.to_numpy().tolist()]
    rows[1][-1] = "Event_x000D_"
    assert study(workbook(data=rows)).predictions["outcome"].sum() == 40


def test_a_distant_stray_cell_is_refused_only_in_the_sheet_that_is_read(workbook):
    path = workbook(lambda book: book["old"].cell(900_000, 1_000, "x"), data=ROWS, old=ROWS)
    with pytest.raises(ValueError, match="'old' reach row 900,000 and column 1,000"):
        read_cells(path, sheet="old")
    assert read_cells(path, sheet="data")["outcome"] == ["no", "yes", "no"]


def test_cells_are_counted_before_the_sheet_is_parsed(workbook, set_limit):
    set_limit("MAX_CELLS", 7)
    with pytest.raises(ValueError, match="limit of 7 cells"):
        read_cells(edited(workbook(data=ROWS), SHEET, "</sheetData>", ""))


def test_an_xls_workbook_is_read_with_a_warning_that_its_errors_are_hidden():
    # Synthetic, and written with xlwt. P1 is merged down two rows, and the gap is #DIV/0!.
    path = Path(__file__).with_name("workbooks") / "merged.xls"
    np.testing.assert_equal(
        list(read_cells(path).values())[:2], [["P1", "P1", "P2"], [1.5, np.nan, 3]]
    )
    assert list(file_notices(path)) == ["error_cell"]


def test_an_ods_workbook_keeps_its_merged_cells_errors_and_formulas(tmp_path):
    def cell(text, attributes=""):
        start = f'<table:table-cell office:value-type="string" {attributes}>'
        return f"{start}<text:p>{text}</text:p></table:table-cell>"

    error = 'table:formula="of:=1/0" office:string-value="" calcext:value-type="error"'
    rows = [
        [cell("id"), cell("crp"), cell("outcome")],
        [cell("P1", 'table:number-rows-spanned="2"'), cell("#DIV/0!", error), cell("yes")],
        ["<table:covered-table-cell/>", '<table:table-cell table:formula="of:=1+1"/>', cell("no")],
    ]
    body = '<table:table-row table:number-rows-repeated="2"><table:table-cell/></table:table-row>'
    body += "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in rows)
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "calcext")
    )
    with zipfile.ZipFile(path := tmp_path / "table.ods", "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="data">{body}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    assert read_cells(path) == {
        "id": ["P1", "P1"],
        "crp": ["#DIV/0!", "=1+1"],
        "outcome": ["yes", "no"],
    }
    assert_is_a_formula(path, "crp")
