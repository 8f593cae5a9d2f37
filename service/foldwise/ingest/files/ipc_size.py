"""How large an Arrow IPC file is once decompressed.

Arrow decompresses a whole batch in one call, and has no way to ask for its size first. Each
compressed buffer starts with that size, and a message's flatbuffer says where its buffers are.
"""

import struct
from collections.abc import Iterator

import pyarrow as pa

# Positions of fields in the tables of Arrow's File.fbs and Message.fbs.
_DICTIONARIES_OF_FOOTER, _BATCHES_OF_FOOTER = 2, 3
_HEADER_OF_MESSAGE, _DATA_OF_DICTIONARY, _BUFFERS_OF_BATCH, _COMPRESSION_OF_BATCH = 2, 1, 2, 3


def file_messages(file: pa.NativeFile) -> Iterator[pa.Message]:
    """The dictionaries and batches that a file's footer lists, read one at a time."""
    end = file.size() - len("ARROW1") - 4
    length = _number("<i", file.read_at(4, end), 0)
    footer = file.read_at(length, end - length)
    for field in (_DICTIONARIES_OF_FOOTER, _BATCHES_OF_FOOTER):
        for start, _, _ in _structs("<qqq", footer, _number("<I", footer, 0), field):
            yield pa.ipc.read_message(file.get_stream(start, end - start))


def decompressed_size(message: pa.Message) -> int:
    if message.type == "schema":
        return 0
    metadata, body = message.metadata, message.body
    batch = _follow(metadata, _number("<I", metadata, 0), _HEADER_OF_MESSAGE)
    if message.type == "dictionary":
        batch = _follow(metadata, batch, _DATA_OF_DICTIONARY)
    if body is None or not _follow(metadata, batch, _COMPRESSION_OF_BATCH):
        return len(body or b"")
    extents = _structs("<qq", metadata, batch, _BUFFERS_OF_BATCH)
    return sum(max(_number("<q", body, start), length) for start, length in extents if length)


def _structs(kind: str, data: pa.Buffer, table: int, field: int) -> Iterator[tuple[int, ...]]:
    """The items of a table's field that is a vector of structs."""
    vector = _follow(data, table, field)
    size = vector and _number("<I", data, vector) * struct.calcsize(kind)
    return struct.iter_unpack(kind, data[vector + 4 : vector + 4 + size])


def _follow(data: pa.Buffer, table: int, field: int) -> int:
    """Where a table's field points to, or 0 if it is absent."""
    layout, slot = table - _number("<i", data, table), 4 + 2 * field
    offset = _number("<H", data, layout + slot) if slot < _number("<H", data, layout) else 0
    return offset and table + offset + _number("<I", data, table + offset)


def _number(kind: str, data: pa.Buffer, position: int) -> int:
    return int(struct.unpack_from(kind, data, position)[0])
