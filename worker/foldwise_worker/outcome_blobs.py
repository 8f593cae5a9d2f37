"""The outcomes of a job's pieces as blobs, each under its piece's name."""

import io
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa

from foldwise.engine import JobSpec
from foldwise.engine.outcomes import OUTCOME_TYPES, Outcomes, final_outcome
from foldwise.engine.units import Assemble, FitFinal, Piece
from foldwise.recipes.saving import save
from foldwise.store.jobs import MODEL, PREDICTIONS, RESULT

Blobs = dict[str, memoryview]


def to_blobs(made: Outcomes) -> tuple[Blobs, Blobs]:
    """The blobs that the finished job keeps, and those that only its later units need."""
    kept: Blobs = {}
    if (final := final_outcome(made)).model:
        kept[MODEL] = memoryview(save(final.estimator))
        made = {**made, FitFinal(): msgspec.structs.replace(final, model=None)}
    if Assemble() not in made:
        encode = msgspec.msgpack.Encoder(enc_hook=_from_array).encode
        return kept, {piece.name: memoryview(encode(outcome)) for piece, outcome in made.items()}
    result, predictions = made[Assemble()]
    with pa.ipc.new_file(file := io.BytesIO(), predictions.schema) as writer:
        writer.write_table(predictions)
    kept[RESULT] = memoryview(msgspec.json.encode(result))
    kept[PREDICTIONS] = file.getbuffer()
    return kept, {}


class StoredOutcomes(Mapping[Piece, Any]):
    """Decodes a blob only when its outcome is asked for."""

    def __init__(self, spec: JobSpec, blobs: Mapping[str, bytes]) -> None:
        stored, self._blobs = set(blobs), blobs
        pieces = (piece for stage in spec.stages for unit in stage for piece in unit)
        self._pieces = {piece for piece in pieces if piece.name in stored}

    def __getitem__(self, piece: Piece) -> Any:
        shape = OUTCOME_TYPES[type(piece)]
        return msgspec.msgpack.decode(self._blobs[piece.name], type=shape, dec_hook=_to_array)

    def __contains__(self, piece: object) -> bool:
        return piece in self._pieces

    def __iter__(self) -> Iterator[Piece]:
        return iter(self._pieces)

    def __len__(self) -> int:
        return len(self._pieces)


def _from_array(array: np.ndarray) -> tuple[str, tuple[int, ...], memoryview]:
    return array.dtype.str, array.shape, np.ascontiguousarray(array).data


def _to_array(_: type, parts: Any) -> np.ndarray:
    dtype, shape, data = parts
    return np.frombuffer(data, dtype).reshape(shape)
