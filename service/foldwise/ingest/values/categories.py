"""Columns that stay text, and the ways in which their values may mislead."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.ingest.values.words import Mask, Words, among, mask, normalized
from foldwise.tables.column import Column, sorted_dictionary
from foldwise.tables.flaws import Flaw, excerpt

# Not `+`, `-` or `#`, which tell grades, blood groups and programming languages apart.
_TRAILING_PUNCTUATION = ".,;:!?\u3002\u3001 "
_LOOKS_MISSING = ("NA", "N/A", "n/a", "NaN", "nan", "null", "NULL", "#N/A", "<NA>", "\\N")


def text_column(words: Words, flaw: Flaw | None = None) -> Column:
    values = sorted_dictionary(words.distinct, words.indices)
    flaws = [flaw, _ambiguous_missing(words)]
    if not words.hints.spelling.keep_distinct:
        flaws.append(_similar_values(words, values) or _similar_to_training(words))
    return Column(
        name=words.hints.name,
        type="text",
        values=values,
        distinct=len(values.dictionary),
        spelling=words.hints.spelling,
        flaws=tuple(filter(None, flaws)),
    )


def _ambiguous_missing(words: Words) -> Flaw | None:
    if words.hints.spelling.missing_values is not None:
        return None
    if not (doubtful := among(words.distinct, _LOOKS_MISSING)).any():
        return None
    remedy = (
        f"Upload with `missing_values={words.first(doubtful)}` if it is missing, "
        "or with an empty `missing_values=` if it is real."
    )
    reason = "which could be a missing value or a real one"
    return words.flaw("ambiguous_missing", doubtful, reason, remedy)


def _similar_values(words: Words, values: pa.DictionaryArray) -> Flaw | None:
    levels = values.dictionary
    folded = _folded(levels)
    if folded.equals(levels) or len(folded.unique()) == len(levels):
        return None
    keys = folded.dictionary_encode().indices.to_numpy()
    alike = np.flatnonzero(keys == np.bincount(keys).argmax())
    uses = np.bincount(values.indices.drop_null().to_numpy())[alike]
    usual, *rarer = levels.take(alike[np.argsort(-uses, kind="stable")]).to_pylist()
    return _similar(words, among(words.distinct, rarer), f"`{excerpt(usual)}`")


def _similar_to_training(words: Words) -> Flaw | None:
    if (known := words.hints.training_levels) is None:
        return None
    twins = known.take(pc.index_in(_folded(words.distinct), _folded(known)))
    respelled = mask(twins.is_valid()) & ~mask(pc.is_in(words.distinct, known))
    if not respelled.any():
        return None
    twin = excerpt(twins.filter(respelled)[0])
    return _similar(words, respelled, f"the training dataset's `{twin}`")


def _similar(words: Words, others: Mask, usual: str) -> Flaw:
    reason = f"which differs from {usual} only in case, width or final punctuation"
    remedy = (
        "Spell them alike or, if they really differ, upload with the column in `keep_distinct`."
    )
    return words.flaw("similar_values", others, reason, remedy)


def _folded(text: pa.Array) -> pa.Array:
    lowered = pc.utf8_lower(normalized(text, "NFKC"))
    trimmed = pc.utf8_rtrim(lowered, _TRAILING_PUNCTUATION)
    return pc.if_else(mask(pc.binary_length(trimmed).cast(pa.bool_())), trimmed, lowered)
