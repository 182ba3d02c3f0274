"""The one table reader: lines in, a grid of numbers and of the cells that are text out.

Parsers that work column by column spend longer on setting up 60,000 columns than on reading
them. Here a block of lines becomes one long Arrow array of cells, whatever the table's shape.
"""

from __future__ import annotations

import mmap
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.errors import InputError
from core.files import limits
from core.files.lines import PROTECTED, Lines
from core.files.numbers import are_missing, cast_plain, parse_any

MOST_FLOAT64_CELLS = 5_000_000
_LARGEST = float(np.finfo(np.float32).max)
_THREADS = min(4, os.cpu_count() or 1)

Item = TypeVar("Item")
Result = TypeVar("Result")


def value_type(n_cells: int) -> type:
    return np.float64 if n_cells <= MOST_FLOAT64_CELLS else np.float32


@dataclass
class _Block:
    numbers: np.ndarray
    n_lines: int
    lines: np.ndarray
    cells_in_row: np.ndarray
    numbers_in_row: np.ndarray
    numbers_in_column: np.ndarray
    text: pa.Array
    text_positions: np.ndarray
    is_word: np.ndarray


class Table:
    """A table's rows below its header.

    Every cell is parsed as a number. Text is also kept for words and for the `verbatim` columns,
    so that an ID such as 01005 survives. `cells_in_row` is the row's length before padding.
    """

    def __init__(
        self, lines: Lines, header: list[str], delimiter: str, mark: str, verbatim: np.ndarray
    ) -> None:
        self.name, self.header, self.width = lines.name, header, len(header)
        self.numbers_in_column = np.zeros(self.width, dtype=np.int64)
        self.n_rows = 0
        self._starts: list[int] = []
        blocks: list[_Block] = []
        line = lines.number

        def parse(text: bytes) -> _Block:
            block = _parse_block(text, self.name, delimiter, mark, verbatim)
            # Call and annotation columns may be dropped later, which can halve the cells.
            precision = value_type(self.n_rows * self.width * 2 // 5)
            block.numbers = _releasable(block.numbers, precision)
            return block

        for block in in_parallel(parse, lines.rest() if lines.head() else [b"\n"]):
            block.lines += line
            block.text_positions += self.n_rows * self.width
            self._starts.append(self.n_rows)
            self.n_rows += len(block.lines)
            line += block.n_lines
            limits.check_shape(self.name, self.n_rows, self.width)
            limits.check_limit(self.name, line, 2 * limits.MAX_ROWS, "lines")
            self.numbers_in_column += block.numbers_in_column
            block.numbers_in_column = self.numbers_in_column
            blocks.append(block)
        self._numbers = [block.numbers for block in blocks]
        self.lines = np.concatenate([block.lines for block in blocks])
        self.cells_in_row = np.concatenate([block.cells_in_row for block in blocks])
        self.numbers_in_row = np.concatenate([block.numbers_in_row for block in blocks])
        self._text = pa.chunked_array([block.text for block in blocks], pa.string())
        positions = np.concatenate([block.text_positions for block in blocks])
        self._text_rows, self._text_columns = np.divmod(positions, self.width)
        is_word = np.concatenate([block.is_word for block in blocks])
        self.word_rows, self.word_columns = self._text_rows[is_word], self._text_columns[is_word]

    @cached_property
    def _text_by_column(self) -> tuple[np.ndarray, np.ndarray]:
        order = np.argsort(self._text_columns, kind="stable")
        return order, np.searchsorted(self._text_columns[order], np.arange(self.width + 1))

    def column(self, column: int) -> list[str]:
        order, bounds = self._text_by_column
        kept = order[bounds[column] : bounds[column + 1]]
        numbers = np.concatenate([block[:, column] for block in self._numbers])
        return self._as_text(numbers, self._text_rows[kept], kept)

    def row(self, row: int) -> list[str]:
        block = np.searchsorted(self._starts, row, side="right") - 1
        kept = np.arange(*np.searchsorted(self._text_rows, [row, row + 1]))
        numbers = self._numbers[block][row - self._starts[block]]
        return self._as_text(numbers, self._text_columns[kept], kept)

    def _as_text(self, numbers: np.ndarray, places: np.ndarray, kept: np.ndarray) -> list[str]:
        cells = np.full(len(numbers), "", dtype=object)
        unwritten = ~np.isnan(numbers)
        unwritten[places] = False
        if unwritten.any():
            digits = "{:.15g}" if self._numbers[-1].dtype == np.float64 else "{:.7g}"
            cells[unwritten] = list(map(digits.format, numbers[unwritten].tolist()))
        cells[places] = self._text.take(kept).to_pylist()
        return cells.tolist()

    def count_numbers(self, columns: np.ndarray) -> np.ndarray:
        """How many of these columns hold a number, in each row."""
        return np.concatenate([(~np.isnan(b[:, columns])).sum(axis=1) for b in self._numbers])

    def values(
        self, rows: np.ndarray, columns: np.ndarray, *, transposed: bool
    ) -> tuple[np.ndarray, int]:
        """These rows and columns, both ascending, and how many infinities became missing."""
        shape = (len(columns), len(rows)) if transposed else (len(rows), len(columns))
        values: np.ndarray = np.empty(shape, dtype=value_type(len(rows) * len(columns)))
        target = values.T if transposed else values
        bounds = np.searchsorted(rows, [*self._starts, self.n_rows])

        def copy(block: int) -> int:
            first, last = bounds[block], bounds[block + 1]
            part = self._numbers[block][_as_slice(rows[first:last] - self._starts[block])]
            part = part[:, _as_slice(columns)]
            infinite = (part > _LARGEST) | (part < -_LARGEST)
            n_infinite = int(np.count_nonzero(infinite))
            target[first:last] = np.where(infinite, np.nan, part) if n_infinite else part
            return n_infinite

        return values, sum(in_parallel(copy, range(len(self._numbers))))


def _releasable(numbers: np.ndarray, precision: type) -> np.ndarray:
    """A copy in memory that goes back to the system when freed, as small arrays' does not."""
    size = max(1, numbers.size * np.dtype(precision).itemsize)
    memory = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)
    copy: np.ndarray = np.frombuffer(memory, dtype=precision, count=numbers.size)
    with np.errstate(over="ignore"):
        copy[:] = numbers.ravel()
    return copy.reshape(numbers.shape)


def _as_slice(ascending: np.ndarray) -> slice | np.ndarray:
    unbroken = len(ascending) and ascending[-1] - ascending[0] == len(ascending) - 1
    return slice(ascending[0], ascending[-1] + 1) if unbroken else ascending


def in_parallel(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """Like `Executor.map`, but reads only a few items ahead, which bounds the memory."""
    with ThreadPoolExecutor(_THREADS) as pool:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 2 * _THREADS:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def _parse_block(text: bytes, name: str, delimiter: str, mark: str, verbatim: np.ndarray) -> _Block:
    width = len(verbatim)
    cells, lines, cells_in_row, n_lines = _split(text, name, delimiter, width)
    _, offsets, characters = cells.buffers()
    ends = np.frombuffer(offsets, dtype=np.int32, count=len(cells) + 1)
    filled = ends[1:] > ends[:-1]
    is_verbatim = np.tile(verbatim, len(lines))
    plain = filled & ~is_verbatim
    if plain.any():
        last_characters = np.frombuffer(characters, dtype=np.uint8).take(ends[1:] - 1, mode="clip")
        plain &= last_characters - np.uint8(ord("0")) < 10
    try:
        numbers = cast_plain(cells, plain, mark)
    except pa.ArrowInvalid:
        plain[:] = False
        numbers = np.empty(len(cells))
    irregular = np.flatnonzero(~plain)
    others = irregular[filled[irregular]]
    other_cells = cells.take(others)
    numbers[irregular] = np.nan
    numbers[others] = parse_any(other_cells, mark)

    is_word = np.isnan(numbers[others]) & ~are_missing(other_cells)
    # In a row of labels, n/a is a label like the others and not a missing number.
    has_words = np.zeros(len(lines), dtype=bool)
    has_words[others[is_word & ~is_verbatim[others]] // width] = True
    keep = is_word | is_verbatim[others] | has_words[others // width]
    gaps = irregular[np.isnan(numbers[irregular])]
    return _Block(
        numbers=numbers.reshape(-1, width),
        n_lines=n_lines,
        lines=lines,
        cells_in_row=cells_in_row,
        numbers_in_row=width - np.bincount(gaps // width, minlength=len(lines)),
        numbers_in_column=len(lines) - np.bincount(gaps % width, minlength=width),
        text=other_cells.filter(keep),
        text_positions=others[keep],
        is_word=is_word[keep],
    )


def _split(
    text: bytes, name: str, delimiter: str, width: int
) -> tuple[pa.Array, np.ndarray, np.ndarray, int]:
    """The trimmed cells of the lines that are not blank, cut or padded to `width` a row."""
    characters = np.frombuffer(text, dtype=np.uint8)
    is_end = characters == ord("\n")
    line_ends = np.flatnonzero(is_end)
    is_end |= characters == ord(delimiter)
    ends = np.flatnonzero(is_end)
    offsets = np.zeros(len(ends) + 1, dtype=np.int32)
    np.add(ends, 1, out=offsets[1:], casting="unsafe")
    cells = pa.StringArray.from_buffers(len(ends), pa.py_buffer(offsets), pa.py_buffer(text))
    cells = pc.ascii_trim(cells, delimiter + " \t\n")
    if PROTECTED.encode() in text:
        cells = pc.replace_substring(cells, PROTECTED, delimiter)

    bounds = np.concatenate([[0], np.searchsorted(ends, line_ends) + 1])
    sizes = np.frombuffer(cells.buffers()[1], dtype=np.int32, count=len(cells) + 1)
    lines = np.flatnonzero(sizes[bounds[1:]] > sizes[bounds[:-1]])
    first, last = bounds[lines], bounds[lines + 1]
    only_empty_extras = sizes[last] == sizes[np.minimum(first + width, last)]
    lengths = np.where(only_empty_extras, np.minimum(last - first, width), last - first)
    if len(lines) < len(line_ends) or (last - first != width).any():
        if len(lines) * width > 10 * len(cells) + 5_000_000:
            raise InputError(
                f"{name}: most lines are far shorter than the header's {width:,} cells. "
                "Save the table again with one whole row on each line."
            )
        places = first[:, None] + np.arange(width)
        padded = pa.array(places.ravel(), mask=(places >= last[:, None]).ravel())
        cells = cells.take(padded).fill_null("")
    return cells, lines, lengths, len(line_ends)
