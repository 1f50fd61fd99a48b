import io
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest

TABLE = [["id", "name"], [1, "Zoë"], [2, None]]
ROWS = [{"id": "1", "name": "Zoë"}, {"id": "2", "name": ""}]


def xlsx_bytes(sheets, hidden=(), number_format=None):
    workbook = openpyxl.Workbook()
    for title, rows in sheets.items():
        sheet = workbook.create_sheet(title)
        for row in rows:
            sheet.append(row)
        sheet.sheet_state = "hidden" if title in hidden else "visible"
        if number_format:
            sheet["A2"].number_format = number_format
    workbook.save(buffer := io.BytesIO())
    return buffer.getvalue()


def edited(content, old, new):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(buffer, "w") as target:
        assert old in source.read("xl/worksheets/sheet2.xml")
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.1 + 0.2, None, "0.3"),
        (3.0, None, "3"),
        (1e-7, None, "0.0000001"),
        (-1234.5, '#,##0.00 "€";[Red]-#,##0.00', "-1234.50"),
        (1.2345, "0.00", "1.2345"),
        (420, "00000", "00420"),
        (0.15, "0%", "15%"),
        (True, None, "TRUE"),
        (date(2024, 3, 5), None, "2024-03-05"),
        (datetime(2024, 3, 5, 9, 30), None, "2024-03-05 09:30:00"),
        (time(9, 30), None, "09:30:00"),
        (timedelta(hours=26), None, "26:00:00"),
        ("a_x000D_\nb", None, "a\nb"),
    ],
)
def test_a_cell_reads_as_it_would_in_a_csv_file(table, value, number_format, text):
    assert table("t.xlsx", xlsx_bytes({"s": [["a"], [value]]}, number_format=number_format)) == [{"a": text}]


def test_titles_margins_notes_and_hidden_sheets_change_nothing(table):
    data = [["Report"], [], *([None, *row] for row in TABLE)]
    sheets = {"notes": [["Exported today"], ["by us"]], "old": [["x", "y"], [1, 2]], "data": data}
    assert table("t.xlsx", xlsx_bytes(sheets, hidden=["old"])) == ROWS


def test_sheets_are_joined_only_if_their_columns_are_the_same(table):
    assert table("t.xlsx", xlsx_bytes({"May": TABLE, "June": TABLE})) == ROWS * 2
    [error] = table("t.xlsx", xlsx_bytes({"May": TABLE, "Rates": [["x", "y"], [1, 2]]}))
    assert error.startswith("0 unreadable") and "(May, Rates)" in error


def test_wrong_dimensions_hide_no_rows(table):
    assert table("t.xlsx", edited(xlsx_bytes({"s": TABLE}), b'ref="A1:B3"', b'ref="A1:A1"')) == ROWS


def test_a_formula_gives_its_stored_value_and_fails_its_row_without_one(table):
    content = xlsx_bytes({"s": [["a", "b"], [1, "x"], [2, "=1+1"], [3, "=2+2"], [4, "y"]]})
    rows = table("t.xlsx", edited(content, b"<f>1+1</f><v>", b"<f>1+1</f><v>2"))
    assert rows.pop(2).startswith("3 unreadable: The formula in B4")
    assert [row["b"] for row in rows] == ["x", "2", "y"]


def test_a_workbook_that_cannot_be_opened_says_why(table):
    old = b"\xd0\xcf\x11\xe0" + bytes(600)
    assert table("t.xls", old)[0].startswith("0 unsupported")
    assert table("t.xlsx", old + "EncryptedPackage".encode("utf-16-le"))[0].startswith("0 needs_password")
    assert table("t.xlsx", xlsx_bytes({"s": TABLE})[:-100])[0].startswith("0 unreadable")


def test_content_counts_for_more_than_the_name(table):
    assert table("t.csv", xlsx_bytes({"s": TABLE})) == table("t.xls", "id\tname\n1\tZoë\n2\t\n") == ROWS
