"""One small table of orders, and the untidy ways in which people save it."""

import csv
import gzip
import io
import random
import unicodedata
from datetime import date, timedelta

import pandas as pd
import polars as pl
import pyarrow as pa

from tests.ingest.files import as_arrow, as_json, as_jsonl, as_parquet, as_xlsx, workbook


def _orders():
    draw = random.Random(5)
    days = [date(2024, 1, 3) + timedelta(2 * i) for i in range(40)]
    draw.shuffle(days)
    return [
        {
            "day": day,
            "customer": f"{draw.randrange(12):03}",
            "city": draw.choice(["Zürich", "São Paulo", "Paris, Texas", "NA"]),
            "amount": None if i % 9 == 4 else round(draw.uniform(-900, 9000), 2),
            "items": draw.randrange(1, 3000),
            "damage": draw.choice(["None", "Minor"]),
        }
        for i, day in enumerate(days)
    ]


ORDERS = pa.Table.from_pylist(_orders())
NAMES = ORDERS.column_names


def written(delimiter=",", end="\n", quoting=csv.QUOTE_MINIMAL, missing="", **spell):
    """The orders as CSV, with a function for each column that is spelled in its own way."""
    text = io.StringIO(newline="")
    writer = csv.writer(text, delimiter=delimiter, lineterminator=end, quoting=quoting)
    writer.writerow(NAMES)
    for row in ORDERS.to_pylist():
        cells = (missing if v is None else spell.get(name, str)(v) for name, v in row.items())
        writer.writerow(cells)
    return text.getvalue()


def _each_line(change):
    return "".join(change(line) + "\n" for line in CLEAN.splitlines())


def _saved(write):
    sink = io.BytesIO()
    write(sink)
    return sink.getvalue()


def _german(number):
    return f"{number:,}".translate(str.maketrans(",.", ".,"))


CLEAN = written()
_HEADER, _BODY = CLEAN.split("\n", 1)
_PANDAS = ORDERS.to_pandas(date_as_object=False).astype({"city": "category"})
_POLARS = pl.from_arrow(ORDERS).with_columns(pl.col("city").cast(pl.Categorical))
_SHUFFLED_INDEX = _PANDAS.set_axis(pd.Index([7 * i % 40 for i in range(40)]))
_CELLS = [list(row.values()) for row in ORDERS.to_pylist()]
_DATE_FORMATS = ["%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d/%m/%Y", "%m/%d/%Y", "%B %d, %Y"]

_FORMS = {
    "semicolons": written(";"),
    "tabs": written("\t"),
    "pipes": written("|"),
    "sep line": "sep=;\n" + written(";"),
    "all quoted": written(quoting=csv.QUOTE_ALL),
    "crlf": written(end="\r\n"),
    "cr": written(end="\r"),
    "no last line end": CLEAN.rstrip(),
    "byte order mark": "\ufeff" + CLEAN,
    "spaces": written(";").replace(";", " ; "),
    "spaces before quotes": written(";", quoting=csv.QUOTE_ALL).replace(";", "; "),
    "blank rows": "\n" + _each_line(lambda line: line + "\n"),
    "separator rows": _each_line(lambda line: line + "\n,,,,,"),
    "short separator rows": CLEAN + ",,\n   \n",
    "trailing column": _each_line(lambda line: line + ","),
    "trailing column in the header": f"{_HEADER},\n{_BODY}",
    "trailing column in the rows": _HEADER + "\n" + _BODY.replace("\n", ",\n"),
    "title": "Orders, first quarter\n\n" + CLEAN,
    "padded title": "Orders;;;;;\n;;;;;\n" + written(";"),
    "export details": "Exported:,2024-05-01\nRows,40\n# source: shop\n" + CLEAN,
    "decimal commas": written(";", amount=lambda x: str(x).replace(".", ",")),
    "quoted decimal commas": written(amount=lambda x: str(x).replace(".", ",")),
    "thousands commas": written(amount="{:,}".format),
    "thousands points": written(";", amount=_german),
    "thousands spaces": written(items=lambda x: f"{x:,}".replace(",", "\u202f")),
    "exponents": written(amount="{:.8E}".format),
    "whole numbers as floats": written(items="{:.1f}".format),
    "midnight timestamps": written(day="{} 00:00:00".format),
    **{f"dates {it}": written(day=f"{{:{it}}}".format) for it in _DATE_FORMATS},
    **{f"missing {it}": written(missing=it) for it in ["NA", "n/a", "NaN", "null", "#N/A", " "]},
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "gzip": gzip.compress(CLEAN.encode()),
    "gzipped tabs": gzip.compress(written("\t").encode()),
    "pandas csv with index": _SHUFFLED_INDEX.to_csv(),
    "pandas parquet": _saved(_SHUFFLED_INDEX.to_parquet),
    "pandas parquet by day": _saved(_PANDAS.set_index("day").to_parquet),
    "pandas feather": _saved(_PANDAS.to_feather),
    "polars parquet": _saved(_POLARS.write_parquet),
    "polars arrow": _saved(_POLARS.write_ipc),
    "parquet": as_parquet(ORDERS),
    "arrow stream": as_arrow(ORDERS, pa.ipc.new_stream),
    "json": as_json(ORDERS),
    "json lines": as_jsonl(ORDERS),
    "xlsx": as_xlsx(ORDERS),
    "xlsx with a title": workbook(a=[[], ["Orders"], [], NAMES, *_CELLS[:9], [], *_CELLS[9:]]),
    "xlsx from the second column": workbook(a=[[None, *row] for row in [NAMES, *_CELLS]]),
}
FORMS = {name: it.encode() if isinstance(it, str) else it for name, it in _FORMS.items()}
