"""What a workbook holds, and how much memory it takes, found without loading it."""

import re
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass

from foldwise.contract.limits import Limits
from foldwise.ingest.files.content import BLOCK_SIZE
from foldwise.ingest.files.grid import enforce_shape, enforce_size

_CELL_WITH_VALUE = re.compile(rb"""r=["']([A-Z]{1,7})(\d{1,10})["'][^<>]*(?<!/)>""")
_SHARED_STRING = re.compile(rb"<(?:\w+:)?si[\s/>]")
_USE_OF_STRING = re.compile(rb"""t=["']s["'][^<>]*>\s*<(?:\w+:)?v>\s*(\d{1,10})""")
_UNSAVED_FORMULA = re.compile(rb'<c r="(\w+)"(?: s="\d+")?><f>[^<]*</f>(?:<v ?/>|<v></v>|</c>)')
_BYTES_A_LOADED_CELL = 32
_LONG_STRING = 128


@dataclass(frozen=True)
class Survey:
    has_merged_cells: bool
    unsaved_formula: str | None  # the first cell, such as `B2`, whose formula has no result


def survey_workbook(archive: zipfile.ZipFile, limits: Limits) -> Survey:
    """The reader fills the rectangle out to the farthest cell, and copies a string at each use."""
    enforce_size(limits, sum(member.file_size for member in archive.infolist()))
    long_strings = _long_strings(archive)
    merged, unsaved = False, None
    for member in archive.infolist():
        rows, letters, copied = 0, {b""}, 0
        for piece in _pieces(archive, member):
            cells = _CELL_WITH_VALUE.findall(piece)
            letters.update(column for column, _ in cells)
            rows = max(rows, *(int(row) for row in {row for _, row in cells}), 0)
            if long_strings:
                copied += sum(long_strings.get(int(it), 0) for it in _USE_OF_STRING.findall(piece))
            merged = merged or b"mergeCell " in piece
            if not unsaved and b"<f>" in piece:
                unsaved = _UNSAVED_FORMULA.search(piece)
        columns = max(map(_column_number, letters))
        enforce_shape(limits, 0, columns)
        enforce_size(limits, rows * columns * _BYTES_A_LOADED_CELL + copied)
    return Survey(merged, unsaved[1].decode() if unsaved else None)


def _long_strings(archive: zipfile.ZipFile) -> dict[int, int]:
    """The sizes of the longer shared strings, by their number."""
    sizes: dict[int, int] = {}
    number = -1
    for member in archive.infolist():
        if member.filename.lower().endswith("sharedstrings.xml"):
            for piece in _pieces(archive, member):
                for position, part in enumerate(_SHARED_STRING.split(piece)):
                    number += position > 0
                    if len(part) > _LONG_STRING and number >= 0:
                        sizes[number] = sizes.get(number, 0) + len(part)
    return sizes


def _pieces(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """A part's XML, cut between rows or strings, so that no cell is split."""
    rest = b""
    with archive.open(member) as part:
        while block := part.read(BLOCK_SIZE):
            piece = rest + block
            cut = max(piece.rfind(b"</row>"), piece.rfind(b"</si>"))
            piece, rest = (piece[:cut], piece[cut:]) if cut > 0 else (piece, piece[-256:])
            yield piece
    yield rest


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**place for place, letter in enumerate(letters[::-1]))
