"""A table to choose one row from, by pointer or by arrow key. Its headings sort it."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import numpy as np
import pandas as pd
from markupsafe import Markup, escape

from pages.parts import picks
from pages.parts.markup import tag
from pages.parts.state import current

T = TypeVar("T")
FIRST_ROWS, MORE_ROWS = 25, 100


@dataclass
class _Arrangement:
    column: str | None = None
    is_descending: bool = False
    length: int = FIRST_ROWS

    def sort_by(self, column: str) -> None:
        """Ascending, then descending, then back to the table's own order."""
        is_same = column == self.column
        self.column = None if is_same and self.is_descending else column
        self.is_descending = is_same and not self.is_descending


class _Arrangements(dict[str, _Arrangement]):
    pass


def chooser(
    table: pd.DataFrame,
    *,
    key: str,
    label: str,
    things: Sequence[T],
    chosen: T | None,
    store: Callable[[T], object],
    formats: Mapping[str, Callable[[Any], str]] | None = None,
) -> Markup:
    """`things` has what each row stands for. The chosen row is always among those sent."""
    arrangement = current().view(_Arrangements).setdefault(key, _Arrangement())
    names = [picks.name_of(thing) for thing in things]
    picks.offer(key, dict(zip(names, things, strict=True)), store)
    order = _order(table, arrangement)
    shown = order[: arrangement.length]
    marked = things.index(chosen) if chosen in things else None
    if marked is not None and marked not in shown:
        shown.append(marked)
    formats = formats or {}
    cells = [_cells(column, shown, formats.get(str(name))) for name, column in table.items()]
    entry = shown[0] if marked is None else marked
    body = "".join(
        f'<tr data-pick="{names[row]}" aria-selected="{str(row == marked).lower()}" '
        f'tabindex="{0 if row == entry else -1}">{"".join(own)}</tr>'
        for row, *own in zip(shown, *cells, strict=True)
    )
    grid = tag(
        "table",
        _headings(table, f"{key}-order", arrangement),
        tag("tbody", Markup(body)),
        role="grid",
        aria_label=label,
    )
    more = _more(f"{key}-more", len(order) - len(shown), arrangement)
    return tag("div", grid, more, kind="rows", data_picks=key)


def _order(table: pd.DataFrame, arrangement: _Arrangement) -> list[int]:
    """Numbers sort as numbers, also in a column of text, and empty cells come last."""
    if arrangement.column not in table.columns:
        return list(range(len(table)))
    texts = table[arrangement.column].astype(str).fillna("").str.casefold()
    keys = pd.DataFrame(
        {
            "number": pd.to_numeric(texts.str.strip("<>%"), errors="coerce").to_numpy(),
            "text": texts.replace("", np.nan).to_numpy(),
        }
    )
    ascending = not arrangement.is_descending
    return list(keys.sort_values(["number", "text"], ascending=ascending, kind="stable").index)


def _cells(column: pd.Series, rows: list[int], write: Callable[[Any], str] | None) -> list[str]:
    start = '<td class="number">' if column.dtype.kind in "iuf" else "<td>"
    values = column.tolist()
    texts = ("" if pd.isna(values[row]) else (write or str)(values[row]) for row in rows)
    return [f"{start}{escape(text)}</td>" for text in texts]


def _headings(table: pd.DataFrame, key: str, arrangement: _Arrangement) -> Markup:
    picks.offer(key, {picks.name_of(name): name for name in table.columns}, arrangement.sort_by)
    direction = "descending" if arrangement.is_descending else "ascending"
    headings = (
        tag(
            "th",
            tag("button", name, data_pick=picks.name_of(name)),
            kind="number" * (kind.kind in "iuf"),
            aria_sort=direction if name == arrangement.column else None,
        )
        for name, kind in zip(table.columns, table.dtypes, strict=True)
    )
    return tag("thead", tag("tr", *headings), data_picks=key)


def _more(key: str, n_left: int, arrangement: _Arrangement) -> Markup:
    if not n_left:
        return Markup()
    longer = {"more": arrangement.length + MORE_ROWS}
    picks.offer(key, longer, partial(setattr, arrangement, "length"))
    text = f"Show {min(n_left, MORE_ROWS)} more" + f" of {n_left:,}" * (n_left > MORE_ROWS)
    return tag("div", tag("button", text, data_pick="more"), kind="more", data_picks=key)
