import pytest

from tests.ingest.files import column_of, read, reading, refusal


@pytest.mark.parametrize("word", ["NA", "N/A", "NaN", "null", "#N/A"])
def test_a_word_that_may_mean_missing_stays_in_a_feature_but_stops_a_target_or_group(word):
    table = read(f"x,y\nDE,1\n{word},2\n")
    assert word in table.column("x", "feature").labels()
    for role in ("target", "group"):
        error = refusal(table.column, "x", role)
        assert error.code == "ambiguous_missing"
        assert f"`{word}` in row 3" in error.detail
        assert f"`missing_values={word}`" in error.detail


def test_missing_values_says_whether_na_is_real():
    real, missing = (column_of(["DE", "NA"], missing_values=[word]) for word in ("", "NA"))
    assert (real.labels(), real.flaws) == (["DE", "NA"], ())
    assert (missing.values.to_pylist(), missing.flaws) == (["DE", None], ())


@pytest.mark.parametrize("variant", ["LATE", "late.", "\uff4cate"])
def test_similar_values_stop_a_target_and_warn_of_a_group_or_feature(variant):
    file = f"x,y\nlate,1\n{variant},2\nlate,3\n"
    table = read(file)
    error = refusal(table.column, "x", "target")
    assert f"`{variant}` in row 3 of the file, which differs from `late`" in error.detail
    for role in ("group", "feature"):
        assert table.column("x", role).distinct == 2
        assert [check.code for check in table.checks("x", role)] == ["similar_values"]
    assert [check.evidence["row"] for check in reading(file).checks] == [1]
    assert read(file, keep_distinct=["x"]).column("x", "target").distinct == 2


def test_signs_and_bare_punctuation_tell_values_apart():
    assert column_of(["A", "A+", "A-", "C", "C#", "?", "!", "."]).flaws == ()


def test_spaces_and_accent_forms_do_not_make_values_differ():
    assert column_of(["café", " cafe\u0301\u00a0"]).labels() == ["café"]
