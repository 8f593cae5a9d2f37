"""Find values such as `1.1` and `1.10`, which are one number but may be two ids."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from foldwise.ingest.values.words import Mask, Words, among
from foldwise.tables.flaws import Flaw, excerpt


def respelled(text: pa.Array, numbers: pa.Array) -> list[str]:
    """The spellings of a fraction that is written in several ways, if there is one."""
    floats = numbers.to_numpy(zero_copy_only=False)
    padded = _padded(text, floats)
    if not padded.any():
        return []
    suspects = pc.is_in(numbers, numbers.filter(padded))
    pairs = pa.table({"word": text, "number": numbers}).filter(suspects)
    spellings = pairs.group_by("number", use_threads=False).aggregate([("word", "distinct")])
    several = spellings.filter(pc.greater(pc.list_value_length(spellings["word_distinct"]), 1))
    return list(several["word_distinct"][0].as_py()) if len(several) else []


def merged_numbers(words: Words, numbers: pa.Array) -> Flaw | None:
    if words.hints.type or not (spellings := respelled(words.distinct, numbers)):
        return None
    first, *others = spellings
    reason = f"which is read as the same number as `{excerpt(first)}`"
    remedy = "Upload with the column in `column_types`: as `text` if they differ, else as `number`."
    return words.flaw("merged_numbers", among(words.distinct, others), reason, remedy)


def _padded(text: pa.Array, floats: NDArray[np.float64]) -> Mask:
    """Fractions with a zero to spare at either end, unless all have as many decimal places.

    This looks at single bytes, because it runs on clean columns of numbers too.
    """
    _, offsets, data = text.buffers()
    bounds = np.frombuffer(offsets, np.int32, len(text) + 1, 4 * text.offset)

    def has(character: str, positions: NDArray[np.int32]) -> Mask:
        found = np.frombuffer(data, np.uint8).take(positions, mode="clip")
        return np.asarray(found == ord(character))

    fractions = np.floor(floats) < floats
    leading = fractions & (floats > 1) & has("0", bounds[:-1])
    trailing = fractions & has("0", bounds[1:] - 1)
    if trailing.any():
        places = len(text[int(trailing.argmax())].as_py().rpartition(".")[2])
        if (has(".", bounds[1:] - (places + 1)) | ~fractions).all():
            return np.asarray(leading)
    return np.asarray(leading | trailing)
