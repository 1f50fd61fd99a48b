import csv
import io
from datetime import date
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl.styles import Font

from queueloop.ingest.sources.tables import table_entries


def cells(text):
    return [line.split(",") for line in text.split("/")]


def workbook(rows, merges="", bold=0):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append([cell or None for cell in row])
    for row in book.active.iter_rows(max_row=bold) if bold else ():
        for cell in row:
            cell.font = Font(bold=True)
    for merge in merges.split():
        book.active.merged_cells.add(merge)  # unlike merge_cells, this keeps what the covered cells hold
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def as_csv(rows):
    csv.writer(buffer := io.StringIO()).writerows(rows)
    return buffer.getvalue().encode()


def read(content):
    entries = table_entries(io.BytesIO(content), "t.csv", Path("/t.csv"))
    return [entry.row or entry.error.message for entry in entries]


def named(names, body):
    return [dict(zip(names.split(","), row, strict=True)) for row in cells(body)]


# The header, its merged cells, the names that it gives, and the rows below it.
HEADERS = {
    "merged both ways": (
        "Order,Buyer,,Remark/,Who,Where,",
        "A1:A2 B1:C1 D1:D2",
        "Order,Buyer Who,Buyer Where,Remark",
        "7,Eva,Ulm,late/8,Tom,Bonn,fine",
    ),
    "text above numbers in the first row": (
        "Order,Buyer,,Remark/,Who,Where,",
        "A1:A2 B1:C1 D1:D2",
        "Order,Buyer Who,Buyer Where,Remark",
        "n.a.,Eva,Ulm,late/8,Tom,Bonn,fine",
    ),
    "years above halves": (
        ",2030,,2031,/Shop,H1,H2,H1,H2",
        "B1:C1 D1:E1",
        "Shop,2030 H1,2030 H2,2031 H1,2031 H2",
        "North,1,2,3,4/South,5,6,7,8",
    ),
    "halves above years": (
        ",Plan,,Actual,/Shop,2030,2031,2030,2031",
        "B1:C1 D1:E1",
        "Shop,Plan 2030,Plan 2031,Actual 2030,Actual 2031",
        "North,1200,2500,3100,4000/South,5,6,7,8",
    ),
    "all text": (
        "Buyer,,Parcel,/Who,Where,Carrier,Remark",
        "A1:B1 C1:D1",
        "Buyer Who,Buyer Where,Parcel Carrier,Parcel Remark",
        "Eva,Ulm,Post,late/Tom,Bonn,Rail,fine",
    ),
    "one group": (",Buyer,/Order,Who,Where", "B1:C1", "Order,Buyer Who,Buyer Where", "7,Eva,Ulm/8,Tom,Bonn"),
    "usual names": (
        "Buyer,,Parcel/Name,City,Status",
        "A1:B1",
        "Buyer Name,Buyer City,Parcel Status",
        "Eva,Ulm,late/Tom,Bonn,fine",
    ),
    "usual names above usual names": (
        "Name,,Address,/First,Family,Street,Borough",
        "A1:B1 C1:D1",
        "Name First,Name Family,Address Street,Address Borough",
        "Eva,Roth,Dam,Ulm/Tom,Wolf,Quay,Bonn",
    ),
    "a usual name above columns of numbers": (
        ",Price,/Fruit,Retail,Trade",
        "B1:C1",
        "Fruit,Price Retail,Price Trade",
        "Fig,3,2/Pear,5,4",
    ),
    "three rows": (
        "Shop,Sales,,,,Remark/,2030,,2031,,/,H1,H2,H1,H2,",
        "A1:A3 B1:E1 B2:C2 D2:E2 F1:F3",
        "Shop,Sales 2030 H1,Sales 2030 H2,Sales 2031 H1,Sales 2031 H2,Remark",
        "North,1,2,3,4,good/South,5,6,7,8,",
    ),
    "three rows and an empty corner": (
        ",Sales,,,/,2030,,2031,/Shop,H1,H2,H1,H2",
        "B1:E1 B2:C2 D2:E2",
        "Shop,Sales 2030 H1,Sales 2030 H2,Sales 2031 H1,Sales 2031 H2",
        "North,1,2,3,4/South,5,6,7,8",
    ),
    "numbers as names": ("Pupil,Test,/,1,2", "A1:A2 B1:C1", "Pupil,Test 1,Test 2", "Eva,7,8/Tom,5,6"),
    "repeated in place of merged": (
        "Shop,Plan,Plan,Actual,Actual/Shop,H1,H2,H1,H2",
        "",
        "Shop,Plan H1,Plan H2,Actual H1,Actual H2",
        "North,1,2,3,4/South,5,6,7,8",
    ),
}


@pytest.mark.parametrize(
    "title", [[], [["Spring report"]], [["Spring report"], []], [["Account:", "12"], []]]
)
@pytest.mark.parametrize("case", HEADERS)
def test_each_column_is_named_from_all_header_rows_in_a_workbook_and_in_its_csv(case, title):
    header, merges, names, body = HEADERS[case]
    width = names.count(",") + 1
    rows = [*(row + [""] * (width - len(row)) for row in title), *cells(header), *cells(body)]
    merges = "".join(str(int(sign) + len(title)) if sign.isdigit() else sign for sign in merges)
    if title and len(title[0]) == 1:
        merges += f" A1:{'ABCDEF'[width - 1]}1"
    assert read(workbook(rows, merges)) == named(names, body)
    assert read(as_csv(rows)) == named(names, body)


@pytest.mark.parametrize(
    "body",
    [
        "7,Eva,Roth,late/8,Tom,Wolf,fine",
        "T-7,Eva,Roth,/T-8,Tom,Wolf,fine",
        "urgent,Eva,Roth,late/calm,Tom,Wolf,fine",
        ",Eva,Roth,late/8,Tom,Wolf,fine",
        "n-a,Eva,Roth,late",
    ],
)
def test_a_first_row_of_data_below_a_merged_name_is_data(body):
    rows = cells(f"Order,Buyer,,Remark/{body}")
    assert read(workbook(rows, "B1:C1")) == named("Order,Buyer,Buyer_2,Remark", body)
    assert read(as_csv(rows)) == named("Order,Buyer,column_3,Remark", body)


@pytest.mark.parametrize(
    ("body", "bold"),
    [
        ("Eva,Roth,Ulm,89073/Tom,Wolf,Bonn,53111", 0),
        ("Eva,Roth,Ulm,DE/Tom,Wolf,Bonn,DE", 0),
        ("a,b,c,d/e,f,g,h", 1),
    ],
)
def test_a_first_row_of_data_below_merged_names_alone_is_data(body, bold):
    content = workbook(cells(f"Buyer,,Place,/{body}"), "A1:B1 C1:D1", bold)
    assert read(content) == named("Buyer,Buyer_2,Place,Place_2", body)


@pytest.mark.parametrize(
    ("header", "merges", "names", "body"),
    [
        ("name,score,score", "", "name,score,score_2", "Eva,absent,late/Tom,4,5/Al,3,2"),
        ("žák,body,body", "", "žák,body,body_2", "Eva,chybí,chybí/Tom,4,5/Al,3,2"),
        ("ref,buyer,,amount", "", "ref,buyer,column_3,amount", "A,Eva,new,pending/B,Tom,,4/C,Al,,7"),
        ("Name,,Address,", "", "Name,column_2,Address,column_4", "Eva,Roth,Mill Lane,Ulm/Tom,Wolf,Quay,Bonn"),
        ("Name,,City", "", "Name,column_2,City", "Eva,Roth,/Tom,Wolf,Bonn"),
        ("Name,,Amount", "A1:B1", "Name,Name_2,Amount", "Eva,Roth,pending/Tom,Wolf,4"),
        (
            "Name,,Address,",
            "A1:B1 C1:D1",
            "Name,Name_2,Address,Address_2",
            "Eva,Roth,Dam,Ulm/Tom,Wolf,Quay,Bonn",
        ),
    ],
)
def test_a_gap_or_a_repeat_in_one_header_row_costs_no_row_of_data(header, merges, names, body):
    rows = cells(f"{header}/{body}")
    assert read(workbook(rows, merges)) == named(names, body)
    assert merges or read(as_csv(rows)) == named(names, body)


def test_bold_type_shows_a_second_header_row():
    content = workbook(cells("Kupující,,Zásilka/Jméno,Obec,Stav/Eva,Brno,pozdě"), "A1:B1", bold=2)
    assert read(content) == named("Kupující Jméno,Kupující Obec,Zásilka Stav", "Eva,Brno,pozdě")


def test_a_header_of_two_rows_may_be_repeated_further_down():
    header, _, names, body = HEADERS["years above halves"]
    assert read(as_csv(cells(f"{header}/{body}/{header}/{body}"))) == named(names, body) * 2


@pytest.mark.parametrize(
    ("text", "merges", "names", "body"),
    [
        ("a,b/Eva,x/,y/hidden,z/,w", "A2:A4", "a,b", "Eva,x/Eva,y/Eva,z/,w"),
        ("a,b,c/x,closed,/y,,/z,1,2", "B2:C3", "a,b,c", "x,closed,closed/y,closed,closed/z,1,2"),
        ("a,b/,/Eva,x/,/Tom,y", "A1:A2 B1:B2 A3:A4 B3:B4", "a,b", "Eva,x/Tom,y"),
        ("a,b,,c/1,x,,y/2,z,,w", "B1:C1 B2:C2 B3:C3", "a,b,c", "1,x,y/2,z,w"),
        ("a,b,c/North,,/1,2,3", "A2:C2", "a,b,c", "North,,/1,2,3"),
        ("Report,/,/a,b/1,2", "A1:XFD2", "a,b", "1,2"),
        ("a/x/y", "A3:A1048576", "a", "x/y"),
    ],
)
def test_a_merged_cell_holds_for_all_that_it_spans(text, merges, names, body):
    assert read(workbook(cells(text), merges)) == named(names, body)


def test_a_merged_date_or_formula_is_the_same_in_each_row():
    rows = read(
        workbook([["a", "b"], [date(2030, 1, 2), "x"], ["", "y"], ["=1+1", "z"], ["", "w"]], "A2:A3 A4:A5")
    )
    assert rows[:2] == named("a,b", "2030-01-02,x/2030-01-02,y")
    assert [row[:17] for row in rows[2:]] == ["The formula in A4"] * 2


@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(st.lists(st.tuples(st.sampled_from(["Eva", "Tom", "7"]), st.integers(1, 4)), min_size=1, max_size=6))
def test_merging_equal_cells_changes_no_row(runs):
    plain, merged, merges = [["who", "what"]], [["who", "what"]], []
    for who, count in runs:
        merges += [f"A{len(plain) + 1}:A{len(plain) + count}"] * (count > 1)
        for index in range(count):
            plain.append([who, f"fault {len(plain)}"])
            merged.append(["" if index else who, plain[-1][1]])
    assert read(workbook(merged, " ".join(reversed(merges)))) == named(
        "who,what", "/".join(map(",".join, plain[1:]))
    )


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.lists(
        st.lists(st.sampled_from(["", "x", "name", "city", "7", "2030"]), min_size=3, max_size=3), max_size=6
    )
)
def test_no_row_below_a_full_header_is_taken_into_it(rows):
    expected = [dict(zip("abc", row, strict=True)) for row in rows if any(row)]
    assert read(as_csv([list("abc"), *rows])) == expected


@pytest.mark.parametrize("first_line", ['"Report', '"Report" of "May'])
def test_a_broken_quote_above_the_header_is_reported(first_line):
    assert "A quote on line 1 is not closed" in read(f"{first_line}\nname,amount\nAda,1\nBo,2\n".encode())[0]
