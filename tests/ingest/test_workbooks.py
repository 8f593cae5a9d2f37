import io

import pandas as pd

from tests.ingest.files import contents, read, reading, workbook


def test_a_cell_merged_downwards_has_its_value_in_every_row():
    frame, sink = pd.DataFrame({"g": [*"aabbb"], "h": [*"vwxyz"], "n": range(5)}), io.BytesIO()
    frame.set_index(["g", "h"]).to_excel(sink, startrow=2, startcol=1, merge_cells=True)
    assert contents(read(sink.getvalue())) == contents(read(frame.to_csv(index=False)))


def test_a_formula_with_no_saved_result_is_reported():
    (check,) = reading(workbook(a=[["x", "y"], [1, 2], [2, "=A3*2"]])).checks
    assert (check.code, check.evidence) == ("unsaved_formulas", {"cell": "B3"})
