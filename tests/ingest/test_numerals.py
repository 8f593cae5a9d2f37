import pyarrow as pa
import pytest

from tests.ingest.files import as_csv, as_json, as_parquet, column_of, read, refusal


@pytest.mark.parametrize(
    ("words", "kind", "values"),
    [
        (["12.0", "", "1e3", "+4"], "integer", [12, None, 1000, 4]),
        (["0", "0.0", "-0", "10"], "integer", [0, 0, 0, 10]),
        (["1,234", "5,678.5"], "number", [1234, 5678.5]),
        (["1,234", "0,5"], "number", [1.234, 0.5]),
        (["0,123", "1,234"], "number", [0.123, 1.234]),
        (["1,234", "1,234,567"], "integer", [1234, 1234567]),
        (["1.234,5", "7"], "number", [1234.5, 7]),
        (["1'234.5", "1 000", "12,34,567"], "number", [1234.5, 1000, 1234567]),
        (["\u22121.5", ".5", "1.5E+3"], "number", [-1.5, 0.5, 1500]),
        (["1.234", "5.678"], "number", [1.234, 5.678]),
        (["9007199254740993", "NA", "1.0"], "integer", [9007199254740993, None, 1]),
        (["1e30", "1"], "number", [1e30, 1]),
        (["TRUE", "false", "NA"], "boolean", [True, False, None]),
        (["NA", ""], "number", [None, None]),
    ],
)
def test_numbers_are_read_however_they_are_written(words, kind, values):
    column = column_of(words)
    assert (column.type, column.values.to_pylist(), column.flaws) == (kind, values, ())
    assert column.distinct == len(set(values) - {None})


@pytest.mark.parametrize(
    "words",
    [
        ["007", "7", "12"],
        ["0", "00"],
        ["0x10", "0x11"],
        ["12345678901234567890123", "12345678901234567890124"],
        ["7", "12", "A3"],
        ["1.2.3", "1.2.10"],
        ["2013FAIL", "2012PASS"],
        ["None", "Minor"],
    ],
)
def test_ids_and_labels_are_kept_as_written(words):
    column = column_of(words)
    assert (column.type, column.values.to_pylist(), column.flaws) == ("text", words, ())


def test_a_padded_id_far_down_the_file_is_noticed():
    assert column_of([*map(str, range(1, 3000)), "007"]).distinct == 3000


def test_integers_beyond_a_float_stay_apart_in_every_format():
    table = pa.table({"fits": [2**62, 2**62 + 1], "huge": pa.array([2**63, 2**63 + 1], "uint64")})
    for file in (as_parquet(table), as_json(table)):
        assert read(file)["fits"].labels() == [2**62, 2**62 + 1]
        assert read(file)["huge"].labels() == [str(2**63), str(2**63 + 1)]


@pytest.mark.parametrize(
    ("words", "delimiter"), [(["12", "1,234"], ","), (["12", "1,234"], ";"), (["12", "1.234"], ";")]
)
def test_numbers_that_read_both_ways_need_decimal(words, delimiter):
    flaw = column_of(words, delimiter).flaw_as("feature")
    assert (flaw.code, flaw.value, flaw.file_row) == ("ambiguous_numbers", words[1], 3)
    assert "`decimal`" in flaw.remedy
    mark, other = (",", ".") if "," in words[1] else (".", ",")
    assert column_of(words, delimiter, decimal=mark).labels() == [1.234, 12]
    assert column_of(words, delimiter, decimal=other).labels() == [12, 1234]


def test_one_slip_does_not_turn_decimals_into_thousands():
    assert column_of(["1.234", "5.678", "2,5"]).has_flaw("ambiguous_numbers")
    assert column_of(["1,234", "5,678", "2.5"], ";").has_flaw("ambiguous_numbers")


def test_a_point_between_tabs_is_decimal_unless_another_column_has_decimal_commas():
    assert read("a\tb\n1.234\t1.5\n")["a"].labels() == [1.234]
    assert read("a\tb\n1.234\t1,5\n")["a"].has_flaw("ambiguous_numbers")


@pytest.mark.parametrize("stray", ["?", "12 kg", "about 3", "None", "#DIV/0!", "0x10", "2,5"])
def test_a_stray_word_among_numbers_is_named_when_the_column_is_used(stray):
    table = read(f'x,y\n1.5,a\n\n2.5,b\n"{stray}",c\n3.5,d\n4.5,e\n')
    error = refusal(table.column, "x", "feature", "/feature_columns/0")
    assert (error.code, error.pointer) == ("stray_text", "/feature_columns/0")
    for part in ("`x`", f"`{stray}`", "row 5 of the file", "`missing_values`", "`exclude_columns`"):
        assert part in error.detail
    assert table.column("y", "target", "").distinct == 5


@pytest.mark.parametrize("template", ["{} kg", "${}", "{}%", "{} €", "{}mm", "({})"])
def test_numbers_with_units_are_not_taken_for_categories(template):
    assert column_of([template.format(n) for n in range(5)]).flaw_as("feature").code == "stray_text"


def test_options_settle_a_stray_word():
    words = ["1", "2", "3", "?", "-999.0"]
    assert column_of(words, missing_values=["?", "-999"]).values.to_pylist()[2:] == [3, None, None]
    as_text = column_of(words, column_types={"X": "text"})
    assert (as_text.values.to_pylist(), as_text.flaws) == (words, ())


def test_ids_with_a_few_letters_may_be_groups():
    assert column_of(["1", "2", "3", "4", "A5"]).flaw_as("group") is None


@pytest.mark.parametrize("word", ["inf", "-Infinity", "1e999"])
def test_infinity_is_a_flaw_until_it_is_declared_missing(word):
    flaw = column_of(["1.5", word]).flaw_as("feature")
    assert (flaw.code, flaw.file_row) == ("infinite_values", 3)
    assert column_of(["1.5", word], missing_values=[flaw.value]).labels() == [1.5]


def test_a_declared_type_overrules_the_values():
    assert column_of(["007", "7"], column_types={"x": "integer"}).labels() == [7]
    assert column_of(["1", "2"], column_types={"x": "number"}).type == "number"
    assert column_of(["yes", "0"], column_types={"x": "boolean"}).labels() == [False, True]
    assert column_of(["a", "b"], column_types={"x": "number"}).has_flaw("stray_text")
    assert read(as_parquet(pa.table({"x": [7]})), column_types={"x": "text"})["x"].labels() == ["7"]


def test_a_fraction_in_a_column_declared_whole_is_named():
    flaw = column_of(["1", "2.5"], column_types={"x": "integer"}).flaw_as("feature")
    assert (flaw.code, flaw.value, flaw.file_row) == ("stray_text", "2.5", 3)


@pytest.mark.parametrize("pair", [("1.1", "1.10"), ("3.1", "003.1"), ("1,5", "1,50")])
@pytest.mark.parametrize("write", [as_csv, as_json, as_parquet])
def test_ids_that_are_one_number_never_merge_into_one_group(pair, write):
    file = write(pa.table({"x": [pair[0], None, "7", pair[1]], "y": [1, 2, 3, 4]}))
    table = read(file)
    error = refusal(table.column, "x", "group")
    assert error.code == "merged_numbers"
    assert all(f"`{word}`" in error.detail for word in pair)
    assert [check.code for check in table.checks("x", "target")] == ["merged_numbers"]
    for kind, distinct in (("text", 3), ("number", 2)):
        assert read(file, column_types={"x": kind}).column("x", "group").distinct == distinct


@pytest.mark.parametrize(
    "words", [["1.10", "1.25", "1.10"], ["1.10", "2.5", "1.10"], ["12", "12.0", "0.5"]]
)
def test_spare_zeros_that_merge_no_fractions_are_no_flaw(words):
    assert column_of(words).flaws == ()


@pytest.mark.parametrize(
    "words",
    [
        ["1.5", "-", "2.5", "-"],
        ["0", "?", "1", "?"],
        ["1", "#DIV/0!", "..", "2"],
        ["120mmHg", "130mmHg"],
        ["1.5x", "2.5x"],
        ["5.5km2", "6.1km2"],
        ["1,50 zł", "2,50 zł"],
        ["kr 1,50", "kr 2,50"],
        ["$(5.00)", "$3.00"],
        ["\uff11\uff12", "\uff11\uff13"],
    ],
)
def test_numbers_among_many_placeholders_or_with_rare_units_are_not_categories(words):
    assert column_of(words).flaw_as("feature").code == "stray_text"


@pytest.mark.parametrize(
    "words",
    [
        ["0", "1", "2", "3+"],
        ["2", "3", "4", "5more"],
        ["1 Low", "2 Medium", "3 High"],
        ["<50K", ">50K"],
        ["+", "0", "-"],
        ["12-34-56", "20-45-77", "40-47-84"],
    ],
)
def test_scales_and_codes_with_digits_are_ordinary_text(words):
    column = column_of(words)
    assert (column.type, column.flaws) == ("text", ())


@pytest.mark.parametrize(
    "late", ["7", "NA", "nan", "-nan", " 2.5 ", "12 kg", "inf", "1e400", "0x10", "-999"]
)
@pytest.mark.parametrize("options", [{}, {"missing_values": ["-999"]}])
def test_measurements_parsed_at_once_equal_those_read_as_text(late, options):
    def column(delimiter):  # only commas take the direct route
        lines = [f"-{row}.25{delimiter}a" for row in range(40)] + [f"{late}{delimiter}b"]
        return read("\n".join([f"x{delimiter}y", *lines]).encode(), **options)["x"]

    direct, as_text = column(","), column("|")
    assert (direct.type, direct.values) == (as_text.type, as_text.values)
    assert [flaw.code for flaw in direct.flaws] == [flaw.code for flaw in as_text.flaws]


@pytest.mark.parametrize("first", ["-1.0", "-1.5", "2301.10000"])
def test_one_odd_value_does_not_make_measurements_of_ids(first):
    ids = [first, *(f"1.{number}" for number in range(1, 13))]
    column = read("\n".join(["id,y", *(f"{each},a" for each in ids)]).encode())["id"]
    assert [flaw.code for flaw in column.flaws] == ["merged_numbers"]
