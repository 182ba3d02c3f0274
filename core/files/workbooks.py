"""Excel sheets and Parquet tables, rendered as tab-separated lines for the one table reader."""

from __future__ import annotations

import datetime as dt
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc

from core.errors import InputError
from core.files import limits
from core.files.lines import Lines
from core.files.source import Source

_BREAKS = re.compile(r"[\t\r\n\xa0]+")
_FILLED_CELL = re.compile(rb'c r="([A-Z]{1,3})(\d{1,9})"[^>/]{0,100}><(?!/)')
_CELLS_PER_BLOCK = 300_000


@dataclass(frozen=True)
class Sheet:
    lines: Lines
    n_cells: int
    n_numbers: int


def is_workbook(source: Source) -> bool:
    return source.start().startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def is_parquet(source: Source) -> bool:
    return source.start().startswith(b"PAR1\x15")


def read_sheets(source: Source) -> dict[str, Sheet]:
    """The sheets that hold anything."""
    from python_calamine import CalamineError, CalamineWorkbook

    sheets = {}
    try:
        _check_size(source)
        with source.open() as stream:
            workbook = CalamineWorkbook.from_filelike(stream)
            stream.seek(0)
            can_merge = b"opendocument" not in stream.read(200)
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=can_merge)
            rows = sheet.to_python(skip_empty_area=False)
            _fill_merged_rows(rows, sheet.merged_cell_ranges or [])
            n_cells = sum(len(row) - row.count("") for row in rows)
            n_numbers = sum(type(cell) in (float, int) for row in rows for cell in row)
            if n_cells:
                sheets[name] = Sheet(Lines(source.name, _sheet_blocks(rows)), n_cells, n_numbers)
    except InputError:
        raise
    except BaseException as error:
        damage = (CalamineError, zipfile.BadZipFile, zlib.error, OSError, EOFError, ValueError)
        # A panic in the Rust library arrives as a BaseException of a class that cannot be imported.
        panicked = type(error).__name__ == "PanicException"
        if not (panicked or isinstance(error, (*damage, RuntimeError, OverflowError))):
            raise
        raise InputError(
            f"{source.name} is not a readable Excel workbook: it is an archive, damaged or "
            "protected by a password. Unpack it, or save it again as .xlsx or CSV."
        ) from None
    if not sheets:
        raise InputError(f"{source.name} is empty. Choose the workbook that holds the table.")
    return sheets


def _check_size(source: Source) -> None:
    with source.open() as stream:
        size = source.size
        limits.check_limit(source.name, size, limits.MAX_WORKBOOK_BYTES, "bytes in a workbook")
        if not source.start().startswith(b"PK"):
            return
        with zipfile.ZipFile(stream) as archive:
            unpacked = sum(part.file_size for part in archive.infolist())
            limits.check_expansion(source.name, size, unpacked)
            limits.check_limit(source.name, unpacked, limits.MAX_WORKBOOK_BYTES, "bytes unpacked")
            for name in archive.namelist():
                with archive.open(name) as part:
                    cells = _extent(part) if name.startswith("xl/worksheets/") else 0
                limits.check_limit(
                    source.name, cells, limits.MAX_WORKBOOK_CELLS, "cells in a sheet"
                )


def _extent(sheet: IO[bytes]) -> int:
    """Cells from A1 to the last one filled, all of which loading the sheet would allocate.

    The size that a sheet declares is often wrong in either direction.
    """
    n_rows = n_columns = 0
    while chunk := sheet.read(2**22):
        if cells := _FILLED_CELL.findall(chunk):
            n_rows = max(n_rows, int(cells[-1][1]))
            for letters in {letters for letters, _ in cells}:
                column = sum((letter - 64) * 26**i for i, letter in enumerate(letters[::-1]))
                n_columns = max(n_columns, column)
    return n_rows * n_columns


def _fill_merged_rows(rows: list[list[Any]], ranges: list[Any]) -> None:
    """A label merged down several rows belongs to each of them."""
    for (top, left), (bottom, right) in ranges:
        if left == right and top < len(rows) and left < len(rows[top]):
            for row in rows[top + 1 : bottom + 1]:
                row[left] = rows[top][left]


def _sheet_blocks(rows: list[list[Any]]) -> Iterator[bytes]:
    step = max(1, _CELLS_PER_BLOCK // len(rows[0]))
    for start in range(0, len(rows), step):
        yield "".join(map(as_line, rows[start : start + step])).encode()


def as_line(cells: Iterable[object]) -> str:
    return "\t".join(map(_as_text, cells)) + "\n"


def _as_text(cell: object) -> str:
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0")
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, dt.datetime):
        return str(cell).removesuffix(" 00:00:00")
    text = _BREAKS.sub(" ", str(cell))
    return '"' + text.replace('"', '""') + '"' if '"' in text else text


def parquet_blocks(source: Source) -> Iterator[bytes]:
    import pyarrow.parquet as pq

    try:
        with source.open() as stream:
            file = pq.ParquetFile(stream, pre_buffer=False)
            names = file.schema_arrow.names
            limits.check_shape(source.name, file.metadata.num_rows, len(names))
            index = (file.schema_arrow.pandas_metadata or {}).get("index_columns", [])
            order = sorted(range(len(names)), key=lambda column: names[column] not in index)
            header = ["" if names[i].startswith("__index_level_") else names[i] for i in order]
            yield as_line(header).encode()
            for batch in file.iter_batches(max(1, 10 * _CELLS_PER_BLOCK // max(1, len(names)))):
                columns = [_column_as_text(batch.column(column)) for column in order]
                rows = pc.binary_join_element_wise(*columns, "\t", null_handling="replace")
                yield "\n".join([*rows.to_pylist(), ""]).encode()
    except InputError:
        raise
    except (pa.ArrowException, OSError, ValueError):
        raise InputError(
            f"{source.name} is not a readable Parquet table: it is cut short, damaged or has "
            "nested columns. Copy it again, or save it with one plain column per gene or sample."
        ) from None


def _column_as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
        return column.cast(pa.string())
    cells = column.cast(pa.string()).to_pylist()
    return pa.array([_as_text(cell or "") for cell in cells], pa.string())
