"""A result as one HTML file, with the page's own styles, libraries and modules inside."""

import posixpath
import re
from dataclasses import replace
from functools import cache
from html import escape
from typing import NamedTuple

import msgspec

from foldwise.contract.base import Record
from foldwise.contract.plans import Plan
from foldwise.contract.results import Result
from foldwise.contract.summaries import Charts, Picture, PredictionPage
from foldwise.scoring.out_of_fold import OutOfFold
from foldwise.web.files import static_files
from foldwise.web.policy import inline_policy

MOST_FOLDS = 20
MOST_ROWS = 100
MOST_CLASS_COLUMNS = 10
PLAIN_COLUMNS = ["row", "fold", "actual", "prediction"]

ENTRY = "pages/report.js"
STYLES = ("styles/base.css", "styles/result.css")
LIBRARIES = ("vendor/preact.js", "vendor/hooks.js", "vendor/htm.js", "vendor/chart.js")
IMPORT = re.compile(r'^import \{[^}]*\} from "([^"]+)";\n', re.MULTILINE)

PAGE = """<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · foldwise report</title>
<style>{style}</style>
<noscript>This report draws itself with JavaScript. It makes no request.</noscript>
<script type="application/json" id="contents">{contents}</script>
<script>{libraries}</script>
<script type="module">{modules}</script>
</html>
"""


class Contents(Record):
    """`charts` and `rows` begin with those of all folds together, so fold n's are at index n."""

    result: Result
    plan: Plan
    picture: Picture
    charts: list[Charts]
    rows: list[PredictionPage]


class _Inline(NamedTuple):
    style: str
    libraries: str
    modules: str


def write_report(predicted: OutOfFold, plan: Plan, picture: Picture) -> str:
    folds = [None, *(fold.fold for fold in predicted.result.folds[:MOST_FOLDS])]
    brief = predicted
    # With many classes, a column for each would be most of the file.
    if predicted.predictions.num_columns > len(PLAIN_COLUMNS) + MOST_CLASS_COLUMNS:
        brief = replace(predicted, predictions=predicted.predictions.select(PLAIN_COLUMNS))
    contents = Contents(
        result=predicted.result,
        plan=plan,
        picture=picture,
        charts=[predicted.charts(fold) for fold in folds],
        rows=[brief.page(fold, 0, MOST_ROWS) for fold in folds],
    )
    return PAGE.format(
        policy=policy(),
        title=escape(contents.result.target_column),
        # With no `<` in it, no name can end the element that holds the JSON.
        contents=msgspec.json.encode(contents).decode().replace("<", r"\u003c"),
        **_inline()._asdict(),
    )


@cache
def policy() -> str:
    style, *scripts = _inline()
    return inline_policy(scripts, style)


@cache
def _inline() -> _Inline:
    files = static_files()
    notices = f"/*\n{files['vendor/LICENSES.txt'].text}*/"
    return _Inline(
        style="\n".join(files[path].text for path in STYLES),
        libraries="\n".join([notices, *(files[path].text for path in LIBRARIES)]),
        modules=_joined(ENTRY, seen=set()),
    )


def _joined(path: str, seen: set[str]) -> str:
    """A module after all that it imports, as one module. Their top-level names must differ."""
    if path in seen:
        return ""
    seen.add(path)
    source, folder = static_files()[path].text, posixpath.dirname(path)
    imported = (posixpath.normpath(f"{folder}/{name}") for name in IMPORT.findall(source))
    return "".join(_joined(each, seen) for each in imported) + IMPORT.sub("", source)
