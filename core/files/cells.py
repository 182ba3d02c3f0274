"""A block of lines as a grid of numbers, and the cells whose text is still needed.

Parsers that work column by column spend longer on setting up 60,000 columns than on reading
them. Here the block is one long array of cells, whatever the table's shape.
"""

from __future__ import annotations

import threading
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.lib.stride_tricks import sliding_window_view

from core.errors import InputError
from core.files.lines import PROTECTED, runs
from core.files.numbers import parse_any

_SLAB_BYTES = 2**25


@dataclass
class Block:
    """`lines` are the lines that are not blank, counted from 0. Text is in row-major order."""

    numbers: np.ndarray
    n_lines: int
    lines: np.ndarray
    cells_in_row: np.ndarray
    numbers_in_row: np.ndarray
    numbers_in_column: np.ndarray
    text: pa.Array
    text_positions: np.ndarray
    is_word: np.ndarray


@dataclass(frozen=True)
class _Cells:
    """`bounds` has each line's first cell. The cells `left` have their text, and no number yet."""

    numbers: np.ndarray
    bounds: np.ndarray
    left: np.ndarray
    text: pa.Array


class _Slabs(threading.local):
    """Arrays cut from pieces so large that they get huge pages, and go back to the system."""

    _rest = np.empty(0, np.uint8)

    def take(self, count: int, precision: np.dtype) -> np.ndarray:
        size = -(-count * precision.itemsize // 8) * 8
        if size > len(self._rest):
            self._rest = np.empty(max(size, _SLAB_BYTES), np.uint8)
        piece, self._rest = self._rest[:size], self._rest[size:]
        return piece.view(precision)[:count]


@dataclass(frozen=True)
class BlockParser:
    name: str
    delimiter: str
    mark: str
    verbatim: np.ndarray
    _slabs: _Slabs = field(default_factory=_Slabs)

    def parse(self, text: bytes, precision: type) -> Block:
        width = len(self.verbatim)
        cells = self._read_decimals(text, precision)
        bounds, lengths = cells.bounds, np.diff(cells.bounds)
        left_in_line = np.diff(np.searchsorted(cells.left, bounds))
        columns = cells.left - np.repeat(bounds[:-1], left_in_line)
        is_verbatim = np.append(self.verbatim, False).take(columns, mode="clip")
        texts = pc.ascii_trim(cells.text, self.delimiter + " \t\n")
        if PROTECTED.encode() in text:
            texts = pc.replace_substring(texts, PROTECTED, self.delimiter)
        values, is_word = parse_any(texts, self.mark)
        with np.errstate(over="ignore"):
            cells.numbers[cells.left] = values

        is_gap = np.isnan(values)
        odd = np.flatnonzero(is_gap | is_verbatim)
        line = np.repeat(np.arange(len(lengths)), left_in_line)[odd]
        column, is_gap, is_word, is_verbatim = (
            each[odd] for each in (columns, is_gap, is_word, is_verbatim)
        )
        is_empty = pc.binary_length(texts).to_numpy()[odd] == 0
        is_inside = column < width

        def in_each_line(marked: np.ndarray) -> np.ndarray:
            return np.bincount(line[marked], minlength=len(lengths))

        is_row = in_each_line(is_empty) < lengths
        sizes = np.minimum(lengths, width)
        only_empty_extras = in_each_line(is_empty & ~is_inside) == lengths - sizes
        # In a row of labels, n/a is a label like the others and not a missing number.
        has_words = in_each_line(is_word & is_inside & ~is_verbatim) > 0
        keep = (is_word | is_verbatim | has_words[line]) & is_inside & ~is_empty
        is_gap &= is_inside
        reaching = len(sizes) - np.cumsum(np.bincount(sizes, minlength=width))[:width]
        return Block(
            numbers=self._as_rows(cells.numbers, bounds[:-1][is_row], sizes[is_row]),
            n_lines=len(lengths),
            lines=np.flatnonzero(is_row),
            cells_in_row=np.where(only_empty_extras, sizes, lengths)[is_row],
            numbers_in_row=(sizes - in_each_line(is_gap))[is_row],
            numbers_in_column=reaching - np.bincount(column[is_gap], minlength=width),
            text=texts.take(odd[keep]),
            text_positions=(np.cumsum(is_row) - 1)[line[keep]] * width + column[keep],
            is_word=is_word[keep],
        )

    def _read_decimals(self, text: bytes, precision: type) -> _Cells:
        from core.files.decimal_kernel import read_decimals, split_cells

        characters = np.frombuffer(text, dtype=np.uint8)
        offsets, bounds = split_cells(characters, ord(self.delimiter))
        numbers: np.ndarray = np.empty(len(offsets) - 1, precision)
        mark = PROTECTED if self.mark == self.delimiter else self.mark
        read_decimals(characters, offsets, ord(mark), numbers)
        is_left, columns = np.isnan(numbers), np.flatnonzero(self.verbatim)
        counts = np.searchsorted(columns, np.diff(bounds))
        is_left[np.repeat(bounds[:-1], counts) + columns[runs(0 * counts, counts)]] = True
        left = np.flatnonzero(is_left)
        every = pa.StringArray.from_buffers(len(numbers), *map(pa.py_buffer, (offsets, text)))
        return _Cells(numbers, bounds, left, every.take(left))

    def _as_rows(self, numbers: np.ndarray, firsts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """`sizes` numbers from each of `firsts`, padded to the table's width."""
        width = len(self.verbatim)
        if len(sizes) * width > 10 * len(numbers) + 5_000_000:
            raise InputError(
                f"{self.name}: most lines are far shorter than the header's {width:,} cells. "
                "Save the table again with one whole row on each line."
            )
        rows = self._slabs.take(len(sizes) * width, numbers.dtype).reshape(-1, width)
        if sizes.sum() == rows.size == len(numbers):
            rows[:] = numbers.reshape(-1, width)
        elif len(rows) and sizes.min() == width:
            rows[:] = sliding_window_view(numbers, width)[firsts]
        else:
            rows.fill(np.nan)
            rows[np.arange(width) < sizes[:, None]] = numbers[runs(firsts, sizes)]
        return rows
