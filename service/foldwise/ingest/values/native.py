"""Bring Arrow's many types down to the few that a column can have."""

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

_TICKS_A_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}


def is_text(kind: pa.DataType) -> bool:
    return bool(kind == pa.string() or types.is_dictionary(kind))


def simplified(cells: pa.Array | pa.ChunkedArray) -> pa.Array | None:
    """One chunk of int64, float64, bool, date32, timestamp[us], or text, which may be encoded.

    None if the values are nested, or are bytes that are not text.
    """
    values = cells
    if isinstance(cells, pa.ChunkedArray):
        values = cells.chunk(0) if cells.num_chunks == 1 else cells.combine_chunks()
    kind = values.type
    if kind == pa.string() or values.null_count == len(values):
        return values
    if types.is_dictionary(kind):
        entries = simplified(values.dictionary)
        if entries is not None and entries.type == pa.string():
            return pa.DictionaryArray.from_arrays(values.indices, entries)
        return None if entries is None else entries.take(values.indices)
    if isinstance(kind, pa.BaseExtensionType):
        return _from_extension(values)
    if types.is_floating(kind):
        floats = values.cast(pa.float64())
        is_nan = pc.is_nan(floats)
        return pc.if_else(is_nan, None, floats) if pc.any(is_nan).as_py() else floats
    if types.is_timestamp(kind):
        return values.cast(pa.timestamp("us", "UTC" if kind.tz else None), safe=False)
    if types.is_duration(kind):
        ticks = values.view(pa.int64()).cast(pa.float64(), safe=False)
        return pc.divide(ticks, float(_TICKS_A_SECOND[kind.unit]))
    if types.is_date(kind):
        return values.cast(pa.date32(), safe=False)
    if types.is_boolean(kind):
        return values
    if types.is_integer(kind) and pc.max(values).as_py() < 2**63:
        return values.cast(pa.int64())
    try:
        return values.cast(pa.string())  # decimals and huge integers keep every digit this way
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return None


def _from_extension(values: pa.ExtensionArray) -> pa.Array | None:
    if values.type == pa.uuid():
        return pa.array([value and str(value) for value in values.to_pylist()], pa.string())
    return simplified(values.storage)
