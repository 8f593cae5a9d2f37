import pytest

from tests.ingest.files import contents, read, reading, refusal, workbook

ROWS = "a,1.5,10\nb,2.5,20\nc,3.5,30\nd,4.5,41\n"
TABLE = f"name,x,y\n{ROWS}"


@pytest.mark.parametrize(
    ("file", "code", "row"),
    [
        (f"name,x,y\n,cm,kg\n{ROWS}", "extra_header_row", 2),
        (f"name,x,y\nName,Länge,Gewicht\n{ROWS}", "extra_header_row", 2),
        (f"name,x,y\n,(cm),\n{ROWS}", "extra_header_row", 2),
        (TABLE + TABLE, "extra_header_row", 6),
        (f"{TABLE}\nTotal,,\n", "totals_row", 7),
        (f"{TABLE}Yhteensä,12,101\n", "totals_row", 6),
        (f"{TABLE}Average,3,\n", "totals_row", 6),
        ("y,z\nkg,label\n10,a\n20,b\n30,a\n41,b\n", "extra_header_row", 2),
        (f"{TABLE}All,12,7\n", "totals_row", 6),
        (f"{TABLE}Total sales,3,101\n", "totals_row", 6),
        (f"{TABLE}Total,900,9000\n", "totals_row", 6),
        (f"{TABLE}Total,7,100\n", "totals_row", 6),
        (f"{TABLE}Mean,3,25.25\n", "totals_row", 6),
        (f"name,x,y\nTotal,12,101\n{ROWS}", "totals_row", 2),
        (f"{TABLE},,101\n", "totals_row", 6),
        (f"{TABLE}Source: the shop,,\n", "footnote_row", 6),
        (f"{TABLE}(4 rows)\n", "ragged_rows", 6),
        (f"{TABLE}e,5.5", "ragged_rows", 6),
        (f"name,x,y\n\ne,5,5,50\n{ROWS}", "ragged_rows", 3),
        (f"{TABLE}Smith, J,5.5,\n", "ragged_rows", 6),
    ],
)
def test_a_row_that_is_not_data_is_named_and_can_be_skipped(file, code, row):
    error = refusal(read, file)
    assert error.code == code
    assert f"`skip_rows={row}`" in error.detail
    assert read(file, skip_rows=[row])["y"].labels() == [10, 20, 30, 41]


def test_a_row_that_only_looks_odd_can_be_kept():
    assert read(f"{TABLE}Total,12,101\n", keep_rows=[6]).rows == 5


def test_totals_above_other_rows_are_found():
    assert "`skip_rows=6`" in refusal(read, f"{TABLE}Total,12,101\nEnd,,\n").detail
    blocks = "g,x\na,1\na,2\na Total,3\nb,3\nb,4\nb Total,7\n"
    assert "`skip_rows=4&skip_rows=7`" in refusal(read, blocks).detail
    assert read(blocks, skip_rows=[4, 7]).rows == 4


@pytest.mark.parametrize(
    "file",
    [
        "y\n1\n1\n1\n3\n",
        "sex,n\nMale,1\nTotal,3\nMale,2\nTotal,5\n",
        f"name,x,y\ne,?,1\n{ROWS}",
        f"name,x,y\ne,?,?\n{ROWS}f,?,?\n",
        f"{TABLE}e,,\n",
        "brand,price\nShell,1.5\nBP,1.6\nEsso,1.7\nTotal,1.55\n",
        "op,n\nmin,4\nmax,9\nsum,7\n",
        "a,b\n0,0\n1,1\n1,1\n1,1\n3,3\n",
        "name,x,y\nAnn Lee,1,2\nBob Ray,3,4\nCy Poe,,\n",
    ],
)
def test_ordinary_rows_are_not_taken_for_odd_ones(file):
    assert read(file).rows == file.count("\n") - 1


def test_a_totals_row_is_found_in_a_workbook():
    rows = [["Sales"], ["name", "x"], ["a", 1], ["b", 2], ["Total", 3]]
    assert "Row 5 " in refusal(read, workbook(sheet=rows)).detail


@pytest.mark.parametrize(
    ("file", "names", "rows"),
    [
        ("y\n1\n3\n", ["y"], 2),
        ("Title\n\ny\n1\n3\n", ["y"], 2),
        ("a,b\nx,y\nz,w\n", ["a", "b"], 2),
        ("Title\na,b\nx,y\n", ["a", "b"], 1),
        ("Title\nMade by me\nToday\nAt noon\na;b\n1;2\n", ["a", "b"], 1),
        ("y\n1,5\n2\n3,25\n", ["y"], 3),
        ("Sales, Q1\n\nx,y\n1,2\n", ["x", "y"], 1),
        ("Exported,2024-01-01\nBy,Ann\n\nx,y\n1,2\n", ["x", "y"], 1),
        ("x,y\n1,2\n\nNA,NA\n3,4\n", ["x", "y"], 3),
        ("Author:,Ann\nx,y\n1,2\n", ["x", "y"], 1),
        ("Sales, by, shop, and, day\nx,y\n1,2\n3,4\n", ["x", "y"], 2),
        (",value\n0,1.5\n1,2.5\n", ["value"], 2),
        (",value\nx,a\ny,b\n", ["column_1", "value"], 2),
        ("a,,,d\nw,x,y,z\nw,x,y,z\n", ["a", "column_2", "column_3", "d"], 2),
        ("0,1,2\n5,3,4\n", ["0", "1", "2"], 1),
        ("country,2019,2020\nDE,1,2\n", ["country", "2019", "2020"], 1),
        ("country,2010,2000\nDE,1,2\n", ["country", "2010", "2000"], 1),
        ("id,400,402,404\na,0.5,0.2,0.1\n", ["id", "400", "402", "404"], 1),
        ("0,1,y\n0.5,0.2,a\n", ["0", "1", "y"], 1),
        ("id,2024-01-01,2024-02-01\na,1,2\n", ["id", "2024-01-01", "2024-02-01"], 1),
        ("Name:,City:\nann,x\nbob,y\n", ["Name:", "City:"], 2),
        ("name,note\nann,hi\nbob,yo\n\ncat,ok\ndan,5\neve,hm\n", ["name", "note"], 5),
        ('"x"\t"y"\n"1"\t1.5\t"a"\n"2"\t2.5\t"b"\n', ["x", "y"], 2),
        ('"two\nlines",b\n1,2\n', ["two\nlines", "b"], 1),
        ("note,tags\nhi,a;b;c\nho,d;e;f\n", ["note", "tags"], 2),
        ("a;b\n1,5;2,5\n3,5;4,5\n", ["a", "b"], 2),
        ('size,n\n5" disk,1\n3" disk,2\n8" disk,3\n', ["size", "n"], 3),
    ],
)
def test_the_header_and_delimiter_are_found(file, names, rows):
    table = read(file)
    assert (table.names, table.rows) == (names, rows)


@pytest.mark.parametrize("last", ["b", '5" disk'])
@pytest.mark.parametrize("gap", ["", '""'])
def test_an_empty_line_inside_a_single_column_is_a_missing_value(gap, last):
    assert read(f"y\na\n{gap}\n{last}\n\n")["y"].values.to_pylist() == ["a", None, last]
    assert read(workbook(a=[["y"], ["a"], [], [last]]))["y"].values.to_pylist() == ["a", None, last]


@pytest.mark.parametrize(
    "file",
    ["x,y\n1,2\n,\n3,4\n,\n", workbook(a=[["x", "y"], [1, 2], [], [3, 4]])],
    ids=["csv", "xlsx"],
)
def test_a_dropped_row_that_moves_others_is_reported_and_can_be_kept(file):
    (check,) = reading(file).checks
    assert (check.code, check.evidence) == ("blank_rows_dropped", {"rows": 1, "file_row": 3})
    assert read(file, keep_rows=[3])["x"].values.to_pylist() == [1, None, 3]


def test_a_file_with_no_header_is_refused_until_that_is_said():
    assert refusal(read, ROWS).code == "missing_header"
    table = read(ROWS, header_row=0)
    assert (table.names, table.rows) == (["column_1", "column_2", "column_3"], 4)
    assert read(ROWS, header_row=1).names == ["a", "1.5", "10"]


@pytest.mark.parametrize(
    "file",
    ["0,a\n1,b\n", "0,1,a\n1,0,b\n", "NA,1,a\n1,0,b\n", "1,2,3\n4,5,6\n", "Ann,2000\nBo,35\n"],
)
def test_a_first_row_of_data_is_not_taken_for_numeric_names(file):
    assert refusal(read, file).code == "missing_header"


def test_a_header_that_is_too_short_is_not_taken_for_a_title():
    assert refusal(read, "x,y\na,b,c\nd,e,f\n").code == "ragged_rows"
    assert refusal(read, f"x,y\n{ROWS}").code == "ragged_rows"


def test_header_row_skips_any_preamble():
    file = "a,b,c\n" * 150 + TABLE
    assert contents(read(file, header_row=151)) == contents(read(TABLE))
    assert refusal(read, TABLE, header_row=9).code == "missing_header"


@pytest.mark.parametrize(
    "rows", ['1,"a\n2,b\n3,c\n', '1,"a', '1,"a\n2,b\n3,"c\n4,d\n', '1,"a\n2,b\n3,"c" d"\n']
)
def test_a_stray_quote_never_swallows_rows(rows):
    error = refusal(read, f"x,y\n0,z\n{rows}")
    assert (error.code, error.detail[:6]) == ("unclosed_quote", "Row 3 ")


def test_rows_are_numbered_as_a_spreadsheet_shows_them():
    file = 'Title\n\nx,y\n1,"two\nlines"\n,\n\n2,b\n3,c\noops,d\n'
    check = reading(file).checks[-1]
    assert (check.evidence["row"], check.evidence["file_row"]) == (3, 9)


def test_the_answer_says_how_the_file_was_read():
    read_as = reading("Title\na;b\n1;2\n").read_as
    assert (read_as.format, read_as.delimiter, read_as.header_row) == ("csv", ";", 2)


def test_dropping_an_index_column_is_reported():
    assert [check.code for check in reading(",x\n0,a\n1,b\n").checks] == ["index_column_dropped"]


@pytest.mark.parametrize("header", ["x,y,x", "x,y, x ", "é,y,e\u0301"])
def test_duplicate_names_are_refused(header):
    error = refusal(read, f"{header}\n1,2,3\n")
    assert (error.code, error.detail[:15]) == ("duplicate_columns", "Columns 1 and 3")
