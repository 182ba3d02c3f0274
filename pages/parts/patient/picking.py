"""A table in which a click on any cell picks the row."""

from collections.abc import Callable
from typing import Any

from pages.parts.controls import mirror


def row_picker(key: str, row: int | None, pick: Callable[[int], object]) -> dict[str, Any]:
    """Keyword arguments that make a table mark `row` and pass each clicked row to `pick`."""

    def store(state: Any) -> None:
        selection = state["selection"]
        if rows := [cell[0] for cell in selection["cells"]] or selection["rows"]:
            pick(rows[0])

    marked = {"selection": {"rows": [] if row is None else [row], "columns": [], "cells": []}}
    on_select = mirror(key, marked, store)["on_change"]
    return {"key": key, "on_select": on_select, "selection_mode": ["single-row", "single-cell"]}
