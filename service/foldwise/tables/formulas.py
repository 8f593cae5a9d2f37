"""Keep text from running as a formula when a spreadsheet opens a CSV file.

Such text gets a leading apostrophe, which reading a CSV file takes off again. Text that already
looks escaped gets one more, so that every value comes back as it was.
"""

import pyarrow as pa
import pyarrow.compute as pc

_FORMULA = "'*(?:[\t\r\n]|\\s*[-=+@\uff0d\uff1d\uff0b\uff20])"
_NEGATIVE_NUMBER = r"^-(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"


def escape_formulas(text: pa.Array) -> pa.Array:
    escaped = pc.replace_substring_regex(text, f"^({_FORMULA})", r"'\1", max_replacements=1)
    return pc.if_else(pc.match_substring_regex(text, _NEGATIVE_NUMBER), text, escaped)


def unescape_formulas(text: pa.Array) -> pa.Array:
    if not pc.any(pc.starts_with(text, "'")).as_py():
        return text
    escaped = pc.match_substring_regex(text, f"^'{_FORMULA}")
    return pc.if_else(escaped, pc.utf8_slice_codeunits(text, 1), text)
