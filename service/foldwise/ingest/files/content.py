"""The bytes of an upload: which format they are in, and their text."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

import pyarrow as pa

from foldwise.contract.datasets import Format, ReadOptions
from foldwise.contract.limits import Limits
from foldwise.contract.problems import Refusal
from foldwise.ingest.files.grid import enforce_size
from foldwise.tables.flaws import excerpt

BLOCK_SIZE = 2**20

_GZIP = b"\x1f\x8b"
_BINARY_FORMATS: dict[bytes, Format] = {
    b"PAR1\x15": "parquet",
    b"ARROW1\0\0": "arrow",
    b"\xff\xff\xff\xff": "arrow",
    b"PK\x03\x04": "xlsx",
}
_JSON_FORMATS: dict[Format, bytes] = {
    "json": rb"\s*\[\s*(\{|\]\s*$|\[[^\]]*,)",
    "jsonl": rb'\s*\{\s*"[^"]*"\s*:',
}
_NOT_READ = {
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Excel workbook",
    rb"%PDF-": "a PDF document",
    rb"SQLite format 3\0": "a SQLite database",
    rb"\x28\xb5\x2f\xfd|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf": "compressed with something other than gzip",
    rb"(?i)\s*<(!doctype|html|\?xml|table)": "HTML or XML",
    rb"version https://git-lfs": "a Git LFS pointer, not the data",
}
_SAME_READER = ({"csv", "tsv"}, {"json", "jsonl"})


@dataclass(frozen=True)
class Content:
    """An upload that can be read many times, from any thread."""

    source: pa.NativeFile
    encoding: str | None
    limits: Limits

    @property
    def gzipped(self) -> bool:
        return bool(self.source.size() >= 2 and self.source.read_at(2, 0) == _GZIP)

    def unpacked(self) -> pa.NativeFile:
        stream = self.source.get_stream(0, self.source.size())
        return pa.CompressedInputStream(stream, "gzip") if self.gzipped else stream

    def utf8(self) -> pa.NativeFile:
        return pa.transcoding_input_stream(self.unpacked(), self.encoding or "utf-8", "utf-8")

    def text(self) -> io.TextIOWrapper:
        return io.TextIOWrapper(self.utf8(), encoding="utf-8-sig", newline="")

    def blocks(self) -> Iterator[pa.Buffer]:
        """The UTF-8 text in pieces, up to the limit on decompressed size."""
        stream, size = self.utf8(), 0
        while block := stream.read_buffer(BLOCK_SIZE):
            size += len(block)
            enforce_size(self.limits, size)
            yield block


def format_of(content: Content, options: ReadOptions) -> Format:
    """The format that the content shows, which must agree with the one that was given."""
    head = content.unpacked().read(1024).removeprefix(codecs.BOM_UTF8)
    if not head:
        raise Refusal("empty_file", "The file is empty. Send a header and at least one row.")
    for signature, kind in _NOT_READ.items():
        if re.match(signature, head):
            detail = f"The file is {kind}. Save it as CSV, xlsx, Parquet, Arrow or JSON records."
            raise Refusal("wrong_format", detail)
    shown = next((name for mark, name in _BINARY_FORMATS.items() if head.startswith(mark)), None)
    if shown and content.gzipped:
        raise Refusal("wrong_format", f"The file is gzipped {shown}. Send it without gzip.")
    if shown is None:
        start = content.utf8().read(1024).removeprefix(codecs.BOM_UTF8)
        shown = next((name for name, it in _JSON_FORMATS.items() if re.match(it, start)), None)
    given = options.format
    if given is None or given == shown or {given, shown} in _SAME_READER:
        return shown or "csv"
    if shown is None and given not in _BINARY_FORMATS.values():
        return given
    finding = f"is {shown}" if shown else f"starts with `{excerpt(repr(head)[2:-1], 20)}`"
    detail = f"The file was sent as {given}, but it {finding}. Correct `format` or Content-Type."
    raise Refusal("wrong_format", detail, "/format")


def undecodable(encoding: str | None, cause: object) -> Refusal:
    detail = (
        f"The file is not valid {encoding or 'UTF-8'} text ({cause}). "
        "Upload with its `encoding`, such as `cp1252` or `utf-16`."
    )
    return Refusal("wrong_encoding", detail, "/encoding")
